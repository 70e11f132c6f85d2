"""The attacks, by name."""

from omaha_experiments.attacks.attack import Attack
from omaha_experiments.attacks.best_response import BestResponse
from omaha_experiments.attacks.exact import Exact
from omaha_experiments.attacks.local_best_response import LocalAttack
from omaha_experiments.attacks.river_best_response import RiverBestResponse
from omaha_experiments.attacks.rollout import Rollout

ATTACKS: dict[str, type[Attack]] = {
    attack.METHOD: attack for attack in (BestResponse, LocalAttack, RiverBestResponse, Rollout, Exact)
}
METHODS = tuple(ATTACKS)
UNTRAINED = METHODS[1:]  # quick enough to repeat during training
