"""`omaha tournament`."""
