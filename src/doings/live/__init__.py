"""The live service: a store, the engine that runs the pipeline over it, and its sources and outputs."""
