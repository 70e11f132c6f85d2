"""`omaha play`."""
