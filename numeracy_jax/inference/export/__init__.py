"""Writes a trained model as a folder that stands alone."""
