"""From tokenised examples to packed batches."""
