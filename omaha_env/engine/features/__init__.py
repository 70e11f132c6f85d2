"""What several encodings, the baselines or critics read from a table."""
