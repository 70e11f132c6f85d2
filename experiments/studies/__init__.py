"""Studies: one config run for several arms and seeds."""
