"""Number entity recognition."""
