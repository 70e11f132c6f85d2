"""Counterfactual regret minimisation on a river, for all hands at once."""
