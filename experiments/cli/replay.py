"""`omaha replay`."""
