"""Cloze questions: NQuAD's own, and those built from news."""
