"""`with_search`: an agent that solves its rivers."""
