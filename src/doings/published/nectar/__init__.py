"""NECTAR (Civitarese, Bettini, Sztyler, Riboni & Stuckenschmidt 2018): recognition from an ontology, with feedback."""
