"""The same four trials for each arm of the benchmark, on the small river game, by exact exploitability.

python -m benchmarks.tuning [--seconds 20] [--only ARM ...]

Each trial changes the arm's present settings.
"""

import argparse

from benchmarks.timed_training import train_for
from omaha_experiments import exploit
from omaha_experiments.config.files import read_draft
from omaha_experiments.studies.arms import spread

SEED = 100  # none of the benchmark's


def main() -> None:
    arms = {arm.name: arm.config for arm in spread(read_draft("benchmark"), here=True) if arm.game == "river"}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20.0)
    parser.add_argument("--only", nargs="*", choices=arms, default=list(arms))
    arguments = parser.parse_args()
    for name in arguments.only:
        rules, usual = arms[name].rules.build(), arms[name].train
        smaller = {"tables": usual.tables // 2, "batch_size": usual.batch_size // 2}
        for trial in (
            {},
            {"learning_rate": usual.learning_rate / 3},
            {"learning_rate": usual.learning_rate * 3},
            smaller,
        ):
            agent, decisions = train_for(arguments.seconds, rules, usual.model_copy(update=trial), SEED)
            lost = exploit(agent, rules, methods="exact")["bound"]["bb_per_100"]
            print(f"| {name} | {trial or 'as it is'} | {decisions:,} | {lost:.1f} |", flush=True)


if __name__ == "__main__":
    main()
