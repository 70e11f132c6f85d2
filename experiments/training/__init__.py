"""Training by self-play, with checkpoints and logs."""
