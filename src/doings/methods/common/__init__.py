"""What several methods need, written once: moments, features, learners, decoders and evidence."""
