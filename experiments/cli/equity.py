"""`omaha equity`."""
