"""The river solver, and its parts for programs that search."""
