"""Config files: their schema, and how they are read, extended and overridden."""
