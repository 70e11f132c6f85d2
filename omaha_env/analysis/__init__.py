"""What cards are worth. `evaluate`, `rank_hands`, `equity`, `Range` and `Luck` are in `omaha_env` itself."""

from omaha_env.analysis.equities import DEFAULT_SAMPLES, HandOdds, Odds
from omaha_env.analysis.features import estimate_equity, made_hand_features
from omaha_env.analysis.holes import all_holes, card_sets
from omaha_env.analysis.learned_luck import LearnedLuck
from omaha_env.analysis.luck import showdown_shares
from omaha_env.analysis.made_hands import HIGH_CLASSES, LOW_CLASSES, hand_classes
from omaha_env.analysis.pairs import equity_matrix
from omaha_env.analysis.range_showdown import RangeShowdown
from omaha_env.analysis.reach import earlier_decisions, likelihoods, probabilities_with, reach_probabilities
from omaha_env.analysis.solver.cfr import RiverCFR
from omaha_env.analysis.solver.payoffs import BucketPayoffs, HandPayoffs, alike_cards
from omaha_env.analysis.solver.solution import RiverDecision, RiverSolution
from omaha_env.analysis.solver.tree import BettingTree, largest_useful_raise
from omaha_env.analysis.starting_hands import STARTING_CLASSES, SUITEDNESS, starting_classes
from omaha_env.engine.features.made_hands import OUTS_SCALE

__all__ = [
    "DEFAULT_SAMPLES",
    "HIGH_CLASSES",
    "LOW_CLASSES",
    "OUTS_SCALE",
    "STARTING_CLASSES",
    "SUITEDNESS",
    "BettingTree",
    "BucketPayoffs",
    "HandOdds",
    "HandPayoffs",
    "LearnedLuck",
    "Odds",
    "RangeShowdown",
    "RiverCFR",
    "RiverDecision",
    "RiverSolution",
    "alike_cards",
    "all_holes",
    "card_sets",
    "earlier_decisions",
    "equity_matrix",
    "estimate_equity",
    "hand_classes",
    "largest_useful_raise",
    "likelihoods",
    "made_hand_features",
    "probabilities_with",
    "reach_probabilities",
    "showdown_shares",
    "starting_classes",
]
