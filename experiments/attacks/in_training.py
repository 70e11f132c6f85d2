"""The attack that `train.evaluation` asks for."""

from omaha_env import Agent, Rules
from omaha_experiments.attacks.attack import SampledAttack
from omaha_experiments.attacks.choosing import choose_attacks
from omaha_experiments.attacks.exact import Exact
from omaha_experiments.attacks.processes import Processes

EXPLOITABILITY, MARGIN = "exploitability", "exploitability_margin"  # columns of metrics.csv
_BATCHES = 16


def measure_exploitability(method: str, agent: Agent, rules: Rules, hands: int | None, seed: int) -> dict[str, float]:
    [attack], _ = choose_attacks([method], agent, rules)
    if isinstance(attack, Exact):
        return {EXPLOITABILITY: attack.solve(Processes())["bb_per_100"], MARGIN: 0.0}
    assert isinstance(attack, SampledAttack)
    estimate = attack.measure(Processes(), seed, hands or _BATCHES * attack.BATCH)
    return {EXPLOITABILITY: estimate.mean, MARGIN: estimate.margin}
