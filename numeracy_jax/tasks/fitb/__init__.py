"""Fill in the blank: predicting a masked number."""
