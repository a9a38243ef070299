"""Rebuilds the bundled tagger."""
