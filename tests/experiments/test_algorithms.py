import ast
import shutil
from pathlib import Path

import numpy as np
import pytest
import torch

import omaha_experiments
from omaha_agents import TabularAgent, load
from omaha_env import CALL, FOLD, Hand, Rules, Tables, distinct_moves
from omaha_experiments import CircularBuffer, ReservoirBuffer, TrainingJob, exploit, run, tournament
from omaha_experiments.algorithms.deep_cfr import DeepCFR
from omaha_experiments.config.files import read_draft
from omaha_experiments.config.train import TrainSection
from omaha_experiments.spreadsheets import read_metrics
from omaha_experiments.training import trainer
from tests.experiments.support import outcome

RIVER = Rules("limit", first_street="river", ante=20, board="2c4d7hKsQd", deck="As Ah 3s 3c 5h 5d 8c Kh Kd Qs Jc")
TURN = RIVER.replace(first_street="turn", board="2c4d7hKs", deck="As Ah 3s 3c 5h 8c Kh Kd Qs Jc", cap=2)
SMALL = {"tables": 32, "network": [8], "batch_size": 32, "decisions": 600}
OWN = {
    "nfsp": SMALL | {"memory": 200},
    "deep-cfr": SMALL | {"memory": 200, "decisions": 2000},
    "psro": SMALL | {"response_decisions": 60, "meta_hands": 32, "pool": 3},
    "cfr": {"decisions": 20_000},
}
SOURCES = Path(omaha_experiments.__file__).parent / "algorithms"


def config(algorithm, rules, **train):
    train = {"algorithm": algorithm, "evaluation": False, "checkpoint_every": 1} | train
    return {"rules": rules.to_dict(), "train": train}


def lost(agent, rules):
    return exploit(agent, rules, methods="exact")["bound"]["bb_per_100"]


@pytest.mark.parametrize("algorithm", OWN)
def test_a_stopped_run_ends_as_one_that_is_not_and_its_agent_plays(algorithm, tmp_path, monkeypatch, caplog):
    rules = RIVER if algorithm == "cfr" else Rules("no-limit", stack=60)
    settings, learn_once, calls = config(algorithm, rules, **OWN[algorithm]), trainer.learn_once, []
    run(settings, tmp_path / "calm")

    def fail_late(learner, done):
        calls.append(done)
        if done > 0.5:
            raise OSError("cut")
        return learn_once(learner, done)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="cut"):
        patch.setattr(trainer, "learn_once", fail_late)
        run(settings, tmp_path / "cut")
    run(settings, tmp_path / "cut")
    assert outcome(tmp_path / "cut") == outcome(tmp_path / "calm")
    assert "leave out" not in caplog.text
    agent = load(tmp_path / "cut")
    assert agent.probabilities(Hand(rules, seed=0).view())[1].sum() == pytest.approx(1)
    assert tournament([agent, "random"], rules, 100)["failures"] == []


@pytest.mark.parametrize(
    ("algorithm", "train"),
    [
        ("nfsp", {"decisions": 60_000, "tables": 256, "batch_size": 128}),
        ("deep-cfr", {"decisions": 100_000, "tables": 256, "batch_size": 256}),
        ("psro", {"decisions": 50_000, "tables": 1024, "batch_size": 128, "response_decisions": 5000, "meta_hands": 1}),
    ],
)
def test_each_learns_the_river(algorithm, train, tmp_path):
    run(config(algorithm, RIVER, **train, network=[64], learning_rate=0.01, checkpoint_every=10**9), tmp_path)
    assert lost(tmp_path, RIVER) < lost("random", RIVER) / 5


@pytest.mark.parametrize(
    ("rules", "iterations", "most"),
    [(RIVER, 150, 0.05), (TURN.replace(betting="pot-limit", stack=30, split="high"), 40, 0.5)],
)
def test_cfr_reaches_an_equilibrium(rules, iterations, most):
    learner = trainer.make_learner(TrainingJob(rules, TrainSection(algorithm="cfr"), 0))
    before = lost(learner.agent(), rules)
    for _ in range(iterations):
        learner.learn(0)
    assert lost(learner.agent(), rules) < most < before / 20


def test_a_table_takes_a_raise_that_it_lacks_for_the_nearest_and_refuses_other_games():
    rules = RIVER.replace(betting="no-limit")
    hand = Hand(rules, button=0, holes=["AsAh3s3c", "5h5d8cKh"])
    cards = [np.hstack([hand.holes, [[-1] * 5] * 2])] * 3 + [np.hstack([hand.holes, [hand.board] * 2])]
    policy = {(): ([CALL, 20, 80], np.eye(3)[:2]), (20,): ([CALL, FOLD], np.eye(2)), (80,): ([FOLD, 160], np.eye(2))}
    agent = TabularAgent(rules, cards, policy)
    for bet, answer in ((30, CALL), (70, FOLD)):
        (own := hand.copy()).raise_to(bet)
        [chances] = distinct_moves(*agent.probabilities(own.view()))
        assert chances[answer] == 1
    with pytest.raises(ValueError, match="differs in ante"):
        tournament([agent, "call"], rules.replace(ante=5), 10)


def test_sampled_regrets_have_the_true_mean_though_one_raise_is_followed():
    """Against an opponent who always calls, the first seat's values are those of a showdown for each pot."""
    rules = RIVER.replace(betting="no-limit", stack=100, deck="As Ah Ad Ac Ks Kh Kd Kc", board="2c3d7h8sQd")
    settings = TrainSection(algorithm="deep-cfr", encoding="cards", network=[1], tables=8000)
    learner = DeepCFR(TrainingJob(rules, settings, 0))
    for weights in learner.advantage_network.parameters():
        weights.data.zero_()
    weights.data[1] = 1
    learner.traversals = 8000
    learner._remember(levels := learner._traverse())
    rows = learner.advantage_memory.state_dict()["columns"]
    first = rows["obs"].shape[0] - int(levels[0].is_traverser.sum())
    obs, regrets, mask = (rows[name][first:] for name in ("obs", "target", "mask"))
    wins = obs[:, 48:52].sum(1) >= 3
    moves = Tables(rules, 1, 0).actions.moves(Hand(rules, seed=0).view())[0]
    legal = mask[0].numpy() & (moves > 0)
    assert legal.sum() > 2
    assert regrets[wins].mean(0).numpy()[legal] == pytest.approx(moves[legal] / 40, rel=0.15)


def test_psro_weighs_each_policy_by_its_own_reach():
    learner = trainer.make_learner(TrainingJob(RIVER, TrainSection(algorithm="psro", network=[1], tables=500), 0))
    learner.population = [torch.nn.Linear(learner.training.shape[0], 3).requires_grad_(False) for _ in range(2)]
    for policy, checks in zip(learner.population, (0.9, 0.2), strict=True):
        policy.weight.zero_()
        policy.bias.copy_(torch.tensor([1e-9, checks, 1 - checks]).log())
    learner.meta_strategy = np.array([0.25, 0.75])
    batch = learner.simulation.collect(learner.distilled)
    calls, first = learner.mixture(batch)[:, 1], torch.arange(len(batch)) < 500
    after_a_check = batch.next[first & (batch.action == 1) & (batch.next >= 0)]
    assert calls[first] == pytest.approx(0.25 * 0.9 + 0.75 * 0.2)
    assert calls[after_a_check] == pytest.approx((0.25 * 0.81 + 0.75 * 0.04) / 0.375) and len(after_a_check)


@pytest.mark.parametrize("name", ["nfsp", "deep_cfr", "psro"])
def test_each_stands_on_public_names_alone(name):
    nodes = list(ast.walk(ast.parse((SOURCES / f"{name}.py").read_text())))
    imports = [node for node in nodes if isinstance(node, ast.ImportFrom) and node.module.startswith("omaha")]
    assert {node.module for node in imports} <= {"omaha_env", "omaha_agents", "omaha_experiments"}
    used = [node for node in nodes if isinstance(node, ast.Attribute) and node.attr.startswith("_")]
    assert {ast.unparse(node.value) for node in used} <= {"self", "super()"}


def test_a_copy_of_one_is_an_algorithm_of_your_own(tmp_path):
    shutil.copy(SOURCES / "nfsp.py", tmp_path / "mine.py")
    run(config(f"{tmp_path / 'mine.py'}:NFSP", Rules(seats=3), **OWN["nfsp"]), tmp_path / "run")
    last = read_metrics(tmp_path / "run")[-1]
    assert 2 < last["played"] / last["decisions"] < 5


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ("train.algorithm=cfr", r"too large for cfr: it has more than .* limit is 60,000,000"),
        ("train.algorithm=cfr rules.betting=mixed", "rules.betting"),
        ("train.algorithm=cfr train.network=[8]", "cfr has no use for network"),
        ("train.algorithm=deep_cfr rules.seats=3", "rules.seats: 2"),
        ("train.algorithm=deep-cfr rules.ante=20 rules.stack=20", "stack"),
        ("train.algorithm=PSRO rules.session=cash", "no rules.session"),
        ("train.algorithm=nfsp train.workers=2", "learns in one process"),
        ("train.algorithm=nfsp train.opponents=rules", "no use for opponents"),
        ("train.memory=1000", "regularised-pg has no use for memory"),
    ],
)
def test_what_an_algorithm_cannot_do_is_refused_at_once(overrides, message, tmp_path):
    with pytest.raises(ValueError, match=message):
        run("self-play", tmp_path / "run", overrides.split())
    assert not (tmp_path / "run").exists()


def test_an_algorithm_does_not_inherit_shipped_settings_that_are_unfit_for_it():
    train = read_draft("study-pool", ["train.algorithm=nfsp"]).validate().train
    assert (train.opponents, train.tables) == ({"latest": 1}, 512)


def test_psro_has_learned_something_before_its_first_epoch_ends():
    learner = trainer.make_learner(TrainingJob(RIVER, TrainSection(algorithm="psro", network=[8], tables=32), 0))
    before, _, after = learner.agent(), learner.learn(0), learner.agent()
    assert not torch.equal(*(next(agent.network.parameters()) for agent in (before, after)))


def test_cfr_goes_by_time_unless_the_user_counts_decisions():
    train = read_draft("small-river", ["train.algorithm=cfr"]).validate().train
    assert (train.minutes, train.evaluation.points, train.evaluation.attack) == (2, 10, "exact")
    train = read_draft("cfr", ["train.decisions=1e7", "train.evaluation.every=1e6"]).validate().train
    assert (train.minutes, train.decisions, train.evaluation.points) == (None, 10**7, None)


def test_a_reservoir_keeps_an_even_sample_and_a_circular_buffer_the_newest():
    reservoir, circular = ReservoirBuffer(2000, seed=0), CircularBuffer(2000, seed=0)
    for part in torch.arange(20_000).split(3000):
        reservoir.add(number=part)
        circular.add(number=part)
    kept = reservoir.state_dict()["columns"]["number"]
    assert len(kept.unique()) == 2000 and np.abs(np.bincount(kept // 2000) - 200).max() < 45
    assert sorted(circular.state_dict()["columns"]["number"].tolist()) == [*range(18_000, 20_000)]
    with pytest.raises(ValueError, match="here number"):
        reservoir.add(other=part)
