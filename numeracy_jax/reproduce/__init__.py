"""The papers' experiments as one suite, and its report."""
