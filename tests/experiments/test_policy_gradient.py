import json
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import omaha_agents
from omaha_env import CashSession, Freezeout, Hand, Rules
from omaha_experiments import TrainingJob, run, tournament
from omaha_experiments.config.train import TrainSection
from omaha_experiments.spreadsheets import read_metrics
from omaha_experiments.training.policy_gradient.algorithm import lambda_returns, schedule_at
from omaha_experiments.training.policy_gradient.learner import PolicyGradientLearner
from omaha_experiments.training.policy_gradient.muon import Muon
from omaha_experiments.training.trainer import make_learner
from omaha_experiments.training.trajectories import Trajectories
from tests.env.support import Folder
from tests.experiments.support import TINY, outcome

SMALL = {"rules": TINY["rules"], "train": TINY["train"] | {"algorithm": "regularised-pg"}}
STORED = Path(__file__).parent / "stored" / "policy-gradient-1"


@pytest.fixture(autouse=True)
def quick_reports(monkeypatch):
    monkeypatch.setattr("omaha_experiments.report.write_report", lambda path, *_, **__: path.touch())


def test_an_agent_knows_every_game_that_it_was_trained_on(tmp_path):
    run(SMALL, tmp_path, {"train.games": [{"seats": 3}, {"betting": "no-limit"}]})
    assert omaha_agents.load(tmp_path).rules == Rules("limit", seats=3)
    for rules, warned in ((Rules("no-limit"), False), (Rules("limit"), True)):
        assert any("trained for" in line for line in tournament([tmp_path, "call"], rules, 8)["warnings"]) == warned


def test_a_run_goes_on_after_its_start_is_gone(tmp_path):
    run(SMALL, tmp_path / "first")
    run(SMALL, tmp_path / "second", {"train.start": str(tmp_path / "first")})
    before = outcome(tmp_path / "second")
    shutil.rmtree(tmp_path / "first")
    (tmp_path / "second" / "results.json").unlink()
    max((tmp_path / "second" / "checkpoints").iterdir()).unlink()
    run(tmp_path / "second")
    assert outcome(tmp_path / "second") == before


def test_later_decisions_count_by_their_trace():
    batch = Trajectories(*[None] * 10, reward=torch.tensor([-2.0, -2.0, 7.0]), next=torch.tensor([2, -1, -1]))
    expected, chosen = torch.tensor([9.0, 9.0, 2.0]), torch.tensor([9.0, 9.0, 3.0])
    assert lambda_returns(batch, expected, chosen, torch.full([3], 0.25)).tolist() == [-2 + 2 + 0.25 * (7 - 3), -2, 7]


def test_sampling_keeps_the_mean_of_the_gradient():
    learner = make_learner(TrainingJob(Rules(), TrainSection(algorithm="regularised-pg", sample_share=0.3), 0))
    algorithm, batch = learner.algorithm, learner.collectors[0].collect(learner.algorithm.policy)
    targets = algorithm._targets(batch, schedule_at(0, learner.job.settings))
    samples = [algorithm._sample(batch, targets, 1) for _ in range(50)]
    size = targets.residual.abs()
    assert np.mean([len(rows) for rows, _ in samples]) == pytest.approx(0.3 * len(batch), rel=0.15)
    assert np.mean([size[rows].mean() for rows, _ in samples]) > 1.1 * size.mean()
    assert np.mean([(weight * size[rows]).mean() for rows, weight in samples]) == pytest.approx(
        (targets.weight * size).mean().item(), rel=0.01
    )


def test_muon_steps_equally_far_in_every_direction():
    matrix = torch.zeros(8, 20, requires_grad=True)
    matrix.grad = torch.eye(8, 20) * torch.logspace(0, -2, 8)[:, None]
    optimizer = Muon([matrix])
    optimizer.param_groups[0]["lr"] = 1
    optimizer.step()
    steps = -matrix.detach().diagonal()
    assert steps.min() > steps.max() / 2 > 0


def test_it_solves_kuhn_poker():
    small_games = pytest.importorskip("benchmarks.small_games")
    assert small_games.exploitability_of("kuhn_poker", 2_000_000, seed=0) < 0.02  # even play gives 0.46


def test_it_learns_omaha():
    settings, budget = TrainSection(algorithm="regularised-pg", batch_size=512, tables=1024), 100_000
    learner = make_learner(TrainingJob(Rules("limit"), settings, 0))
    untrained = learner.agent()
    while learner.decisions < budget:
        learner.learn(learner.decisions / budget)
    results = tournament([learner.agent()], Rules("limit"), 2000, field=[untrained, "call"])
    assert min(cell["ci95"][0] for cell in results["cross_table"]) > 10


@pytest.mark.parametrize(
    "changes",
    [
        {"train.games": [{}, {"betting": "no-limit", "seats": 10}], "train.encoding": "tokens"},
        {"rules": Rules("mixed", seats=3, session=CashSession(4)).to_dict(), "train.epochs": 2},
        {"rules": Rules(seats=4, stack=40, session=Freezeout(prizes=(3, 1))).to_dict(), "train.network": []},
        {"rules": Rules(seats=3, session=CashSession(3)).to_dict(), "train.opponents": ["latest", "past", "random"]},
        {"train.network": "transformer", "train.network_options": {"width": 8}, "train.precision": "bfloat16"},
    ],
    ids=["two games", "cash", "freezeout", "league", "transformer"],
)
def test_a_run_that_died_goes_on_as_if_it_had_not(changes, tmp_path, monkeypatch):
    run(SMALL, tmp_path / "whole", changes)
    learn = PolicyGradientLearner.learn
    with monkeypatch.context() as patch:
        patch.setattr(PolicyGradientLearner, "learn", lambda self, done: learn(self, done) if done < 0.6 else 1 / 0)
        with pytest.raises(ZeroDivisionError):
            run(SMALL, tmp_path / "broken", changes)
    assert list((tmp_path / "broken" / "checkpoints").iterdir())
    run(SMALL, tmp_path / "broken", changes)
    assert outcome(tmp_path / "broken") == outcome(tmp_path / "whole")
    docs = (Path(__file__).parents[2] / "docs" / "experiments.md").read_text("utf-8")
    assert all(f"`{name.replace('/call', '/NAME')}`" in docs for name in read_metrics(tmp_path / "whole")[-1])


def test_a_network_with_bet_sizes_can_start_a_limit_run(tmp_path):
    start = omaha_agents.from_torch(torch.nn.Linear(177, 6), "compact")
    omaha_agents.save(start, tmp_path)
    settings = TrainSection(algorithm="regularised-pg", start=str(tmp_path), network=[], tables=2)
    view = Hand(Rules("limit"), seed=0).view()
    ours = PolicyGradientLearner(TrainingJob(Rules("limit"), settings, 0)).agent().probabilities(view)[1]
    assert ours == pytest.approx(start.probabilities(view)[1][:, [0, 1, 5]])


def test_a_checkpoint_stored_in_format_1_goes_on(tmp_path):
    folder = shutil.copytree(STORED, tmp_path / "run")
    before = read_metrics(folder)
    run(folder, folder)
    assert read_metrics(folder)[: len(before)] == before
    assert json.loads((folder / "results.json").read_text())["train"]["decisions"] > before[-1]["decisions"]


def test_one_key_brings_its_own_defaults():
    ours = TrainSection(algorithm="Regularized_PG", epochs=3)
    assert (ours.algorithm, ours.encoding, ours.opponents, ours.epochs) == (
        "regularised-pg",
        "compact",
        {"latest": 1},
        3,
    )
    assert TrainSection().encoding == "strength"


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"train.opponents": ["equty"]}, "Did you mean 'equity'"),
        ({"train.discount": 0.9}, "takes no discount"),
        ({"train.games": [{}, {"seets": 3}]}, r"game 2 of train.games.*Did you mean 'seats'"),
        ({"train.games": [{}], "train.algorithm": "ppo"}, "ppo has no use for games"),
        ({"train.clip": 0.1}, "no use for clip"),
        ({"train.start": "equity"}, "equity is not"),
        ({"train.start": "champion-v0"}, r"needs its train.network: \[128, 128, 64\]"),
        ({"train.start": "champion"}, "needs its .*train.network: two-tower"),
        (
            {"train.start": str(Path(__file__).parent / "stored" / "run-1"), "rules.betting": "no-limit"},
            "has 3 actions",
        ),
        ({"rules.stack": 5}, "before any seat had a decision"),
    ],
    ids=range(10),
)
def test_what_cannot_be_done_is_refused(changes, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        run(SMALL, tmp_path, changes)


@pytest.mark.parametrize(
    ("rules", "changes", "start"),
    [
        (Rules("no-limit"), {}, "champion"),
        (Rules("limit"), {}, "champion"),
        (Rules("limit", seats=6), {"algorithm": "maskable-ppo"}, "champion"),
        (Rules(), {"algorithm": "maskable-ppo"}, "champion-v0"),  # SB3 takes no two-tower
        (Rules(seats=6), {"algorithm": "maskable-ppo"}, "champion"),
        (Rules("no-limit", seats=6), {}, "champion"),
        (Rules(seats=6), {"network": [128, 128, 64]}, "champion-v0"),
        (Rules("limit", "high"), {}, "champion"),
        (Rules(), {"critic": None}, "champion-v0"),
        (Rules(), {"bet_sizes": [0.5, 1]}, "champion-v0"),
        (Rules("limit"), {"encoding": "compact", "network": [128, 128, 64]}, "champion-v0"),
    ],
)
def test_training_starts_from_the_newest_champion_that_fits(rules, changes, start, tmp_path, caplog):
    train = {key: value for key, value in TINY["train"].items() if key != "network"}  # the start supplies it
    train |= {"algorithm": "regularised-pg", "start": "champion", "decisions": 512} | changes
    run({"rules": rules.to_dict(), "train": train | {"learning_rate": 1e-8}}, tmp_path)
    assert caplog.text.count("Training starts from champion-v0") == (start == "champion-v0")
    agents = omaha_agents.load(tmp_path), omaha_agents.load(start).network_for([rules])
    for seed in range(5):
        view = Hand(rules, seed=seed).view()
        ours, theirs = (agent.probabilities(view)[1][0] for agent in agents)
        assert ours[ours > 0] == pytest.approx(theirs[theirs > 0], abs=1e-3)


def test_a_run_that_began_from_an_older_champion_goes_on_under_the_same_command(tmp_path, monkeypatch):
    train = {"algorithm": "regularised-pg", "start": "champion", "decisions": 64, "tables": 8, "evaluation": False}
    with monkeypatch.context() as earlier:
        earlier.setitem(omaha_agents.BUILT_IN, "champion", omaha_agents.BUILT_IN["champion-v0"])
        run({"train": train}, tmp_path)
    (tmp_path / "results.json").unlink()
    shutil.rmtree(tmp_path / "checkpoints")  # as if it had stopped before the first
    run({"train": train}, tmp_path)
    assert omaha_agents.load(tmp_path).encoding == "compact-v0"


def test_a_bet_over_the_largest_costs_a_share_of_the_pot_to_the_end():
    def advantages(**changes):
        settings = TrainSection(algorithm="regularised-pg", tables=16, **changes)
        torch.manual_seed(0)
        learner = PolicyGradientLearner(TrainingJob(Rules("no-limit"), settings, 0))
        batch = learner.collectors[0].collect(learner.algorithm.policy)
        return batch, learner.algorithm._targets(batch, schedule_at(1, settings)).advantages

    (batch, free), (_, limited) = advantages(), advantages(largest_bet=10)
    huge = batch.mask & (batch.stakes > 21 * batch.pot[:, None])
    assert huge.any() and torch.equal(limited < free, huge)


def test_it_learns_a_best_response():
    """Against a player who folds to every bet, always betting wins the blinds: 75 bb/100."""
    settings = TrainSection(
        algorithm="regularised-pg", opponents={"tests.env.support:Folder": 1}, tables=256, batch_size=256
    )
    learner = make_learner(TrainingJob(Rules("limit"), settings, 0))
    while learner.decisions < 30_000:
        learner.learn(learner.decisions / 30_000)
    assert tournament([learner.agent()], Rules("limit"), 2000, field=[Folder()])["standings"][0]["bb_per_100"] > 70
