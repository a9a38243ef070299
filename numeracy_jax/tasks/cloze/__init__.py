"""The cloze task: NEMo, its baselines, and our models."""
