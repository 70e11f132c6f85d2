"""Short scripts to copy."""
