"""All compiled code: the one implementation of the rules, and what is computed from a table's state.

Nothing here checks its arguments. The Python classes in `omaha_env` do that before they call a kernel.
"""
