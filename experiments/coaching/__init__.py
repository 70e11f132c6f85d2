"""What an agent makes of a spot, and of the hands that somebody played."""
