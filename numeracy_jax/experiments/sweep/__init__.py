"""Many runs side by side, each on its own devices."""
