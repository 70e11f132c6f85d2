"""The one implementation of the rules, and what is computed from a table's state.

All compiled code is here, but for that with which each of `encodings` writes its own layout.

Nothing here checks its arguments. The Python classes in `omaha_env` do that before they call a kernel.
"""
