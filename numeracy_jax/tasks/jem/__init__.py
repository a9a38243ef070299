"""Question answering, with jointly trained entity embeddings."""
