# The old name of `sb3`, kept for configs and commands that use it.
extends: sb3
