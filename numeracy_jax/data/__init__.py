"""Corpora: records, splits and TFDS builders."""
