"""The vector layer: embedding models, vectors, the index and the ranker."""
