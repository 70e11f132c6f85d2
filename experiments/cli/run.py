"""`omaha run`."""
