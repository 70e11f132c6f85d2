"""`vector-pg`."""
