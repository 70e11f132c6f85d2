"""`regularised-pg`."""
