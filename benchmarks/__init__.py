"""Measurements of speed, memory and agreement with other engines."""
