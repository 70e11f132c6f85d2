"""Players with known leaks, and how much `omaha exploit` wins from each in a minute.

python -m benchmarks.leaks
"""

import numpy as np

import omaha_agents
from benchmarks.attacks import figure
from omaha_agents.baselines.betting import choose, price, with_certainty
from omaha_agents.baselines.rules import RulesAgent
from omaha_env import CALL, FOLD, Rules, View
from omaha_env.analysis import estimate_equity, made_hand_features
from omaha_experiments import exploit, tournament
from omaha_experiments.attacks.wording import with_leaks


class FoldsTheRiver:
    """`rules`, but it folds to every bet on the river."""

    probabilities = with_certainty

    sound = RulesAgent()

    def act(self, view: View, rng: np.random.Generator | None = None) -> np.ndarray:
        return np.where((view.street == 3) & (view.to_call > 0), FOLD, self.sound.act(view))


class BetsOnlyTheNuts:
    """`rules`, but it bets and raises exactly when it has the nut high or the nut low."""

    probabilities = with_certainty

    sound = RulesAgent()

    def act(self, view: View, rng: np.random.Generator | None = None) -> np.ndarray:
        holding = made_hand_features(view)
        return np.where(
            holding["nut_high"] + holding["nut_low"], view.max_raise, np.minimum(self.sound.act(view), CALL)
        )


class EquityAlone:
    """Bets with more than 55% against a random hand, raises with 65%, and calls when the price is right."""

    probabilities = with_certainty

    def act(self, view: View, rng: np.random.Generator | None = None) -> np.ndarray:
        share = estimate_equity(view, 200)["equity"]
        return choose(view, share > price(view), share > np.where(view.to_call > 0, 0.65, 0.55), 1.0)


def main() -> None:
    rules = Rules("limit")
    targets = {kind.__name__: kind() for kind in (FoldsTheRiver, BetsOnlyTheNuts, EquityAlone)}
    for name, target in (targets | {"rules": omaha_agents.load("rules")}).items():
        results = exploit(target, rules, minutes=1, workers=None)
        sound = tournament(["rules"], rules, 20_000, field=[target])["standings"][0]
        leak = (with_leaks(results) or {"leaks": [{}]})["leaks"][0]
        where = "{street}: {move}, for {better}".format_map(leak) if leak else ""
        print(f"| {name} | {figure(results['bound'])} | `{results['bound']['method']}` | {where} | {figure(sound)} |")


if __name__ == "__main__":
    main()
