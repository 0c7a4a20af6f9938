"""Recognising activities from what an ontology knows of rooms and objects, after NECTAR (Civitarese et al., 2018)."""
