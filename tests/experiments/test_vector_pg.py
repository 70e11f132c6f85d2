import functools

import numpy as np
import pytest
import torch

import omaha_agents
from omaha_env import Hand, Rules, Tables, encode
from omaha_env.encodings import encode_betting
from omaha_experiments import TrainingJob, exploit, run
from omaha_experiments.config.train import TrainSection
from omaha_experiments.training.trainer import make_learner
from omaha_experiments.training.vector import betting, tree
from omaha_experiments.training.vector.deals import Deals
from omaha_experiments.training.vector.lookahead import changes_after_step
from omaha_experiments.training.vector.towers import StreetNetwork
from omaha_experiments.training.vector.values import value_streets
from tests.experiments.support import outcome

CPU, BOARD = torch.device("cpu"), "2c4d7hKsQd"
SIZE = {"hand_width": 32, "public_width": 32, "layers": 2, "features": 16}
TRAIN = {"algorithm": "vector-pg", "tables": 2, "range_size": 8, "network_options": SIZE}
SMALL = {
    "rules": {"betting": "limit", "first_street": "turn", "ante": 10},
    "train": TRAIN | {"decisions": 200, "checkpoint_every": 60, "evaluation": {"opponents": []}},
}


@pytest.fixture(autouse=True)
def quick_reports(monkeypatch):
    monkeypatch.setattr("omaha_experiments.report.write_report", lambda path, *_, **__: path.touch())


def learner_for(rules, **changes):
    learner = make_learner(TrainingJob(rules, TrainSection(**TRAIN | changes), 0))
    with torch.no_grad():  # far from even play, and with a critic that is far from zero
        for head in (learner.towers.policy.head, learner.towers.average.head, learner.towers.critic):
            head.weight *= 15
    return learner


def played_out(agent, first_view, holes, board):
    """What the seat to act wins by each action, in big blinds, by playing every line of one deal as a `Hand`."""
    rules, seat = first_view.rules, int(first_view.seat[0])
    stacks = (first_view.stacks + first_view.bets)[0] + rules.ante
    by_seat = [list(holes[each != seat]) for each in range(2)]

    @functools.cache
    def after(line):
        hand = Hand(rules, stacks=stacks, button=first_view.button[0], holes=by_seat, board=board, seed=0)
        for move in line:
            hand.play(move)
        if hand.over:
            return hand.payoffs[seat] / rules.blinds[1]
        [moves], [probs] = agent.probabilities(hand.view())
        return sum(chance * after((*line, move)) for move, chance in zip(moves.tolist(), probs, strict=True) if chance)

    [moves], [probs] = agent.probabilities(first_view)
    return np.array([after((move,)) if chance else 0 for move, chance in zip(moves.tolist(), probs, strict=True)])


@pytest.mark.parametrize(
    "rules",
    [
        Rules("limit", first_street="turn", ante=20, blinds=(4, 8), cap=2, board=BOARD),
        Rules("pot-limit", "high", first_street="river", ante=400, blinds=(400, 800), stack=3000),
        Rules("no-limit", blinds=(400, 800), stack=2000, min_stack=1500, board=BOARD),
        Rules("no-limit", first_street="river", ante=200, blinds=(400, 800), stack=2600),  # all-in is over the largest
    ],
)
@torch.no_grad()
def test_a_whole_tree_gives_the_values_of_playing_every_pair_of_hands(rules, monkeypatch):
    monkeypatch.setattr(tree, "_LINES", [99] * 4)
    monkeypatch.setattr(betting, "_OFF_TREE", 0)
    learner, rng = learner_for(rules, bet_sizes=[], largest_bet=3), np.random.default_rng(0)
    agent, towers, tables = learner.agent(), learner.towers, Tables(rules, 2, 0, None)
    tables.reset()
    deals, sampler = Deals(rules, 2, 5, rng, CPU), tree.TreeSampler(agent.actions, 1e12, 0.5, rng, CPU, 3)
    streets = sampler.sample(tables.view(), deals, lambda cards: StreetNetwork(towers, towers.policy, cards))
    *_, (street, [root, *_]) = value_streets(streets)
    holes, meet = deals.holes[1], street.cards.unblocked[1, :, 0].numpy()
    wanted = sum(
        chance * played_out(agent, tables.view([1]), (holes[0], rival), list(deals.boards[1]))
        for rival, chance in zip(holes, meet, strict=True)
        if chance
    )
    found = root.action_values[1, :, 0].numpy() * (agent.probabilities(tables.view([1]))[1][0] > 0)
    assert np.ptp(wanted) > 0.05 and found == pytest.approx(wanted, abs=2e-3)


@torch.no_grad()
def test_a_rival_that_looks_ahead_finds_the_bluff_that_it_had_given_up():
    rules, rng = Rules("limit", "high", first_street="river", ante=40, cap=1), np.random.default_rng(0)
    learner, tables = learner_for(rules), Tables(rules, 8, 0, None)
    tables.reset()

    def always_folds(cards):
        network = StreetNetwork(learner.towers, learner.towers.policy, cards)
        logits = torch.tensor([20.0, 10.0, -10.0])[:, None]  # nor does it ever bet
        return lambda rows: [0 * part + add for part, add in zip(network(rows), (logits, logits, 0), strict=True)]

    sampler = tree.TreeSampler(learner.agent().actions, 1e12, 0.5, rng, CPU)
    [river] = sampler.sample(tables.view(), Deals(rules, 8, 128, rng, CPU), always_folds)
    facing = torch.from_numpy(river.levels[1].states.view.to_call > 0)
    folding = changes_after_step(river, 1)[1][facing, 0]  # beside calling
    assert folding.mean() < -4 and not any(change.any() for change in changes_after_step(river, 0))


def test_ranges_get_the_logits_and_gradients_that_single_decisions_do():
    rules, rng = Rules(first_street="turn", ante=10), np.random.default_rng(0)
    towers, deals, tables = learner_for(rules).towers, Deals(rules, 2, 8, rng, CPU), Tables(rules, 2, 0, None)
    tables.reset()
    view, pushes = tables.view(), torch.randn(2, 6, 8)
    with torch.no_grad():
        network = StreetNetwork(towers, towers.policy, deals.on(2))
        logits, _, values = network(torch.from_numpy(encode_betting(view)))
        network.backward([pushes], [0 * values])
    by_hand = [weights.grad.clone() for weights in towers.policy.parameters()]
    towers.zero_grad()
    boards = np.where(np.arange(5) < 4, deals.boards, -1).repeat(8, 0)
    each = view[np.arange(16) // 8].replace(hole=deals.holes.reshape(16, 4), board=boards)
    singly = towers.policy(torch.from_numpy(encode(each, "compact-v1"))).unflatten(0, (2, 8)).mT
    singly.backward(pushes)
    assert torch.allclose(logits, singly, atol=1e-4) and logits.std() > 0.1
    for found, weights in zip(by_hand, towers.policy.parameters(), strict=True):
        assert torch.allclose(found, weights.grad, atol=1e-3) and found.any()


def test_a_new_critic_catches_up_before_the_policy_of_a_start_moves(tmp_path):
    omaha_agents.save(learner_for(Rules()).agent(), tmp_path)
    learner = make_learner(TrainingJob(Rules(), TrainSection(**TRAIN, start=str(tmp_path)), 0))
    before = [part.weight.clone() for part in (learner.towers.policy.head, learner.towers.critic)]
    learner.learn(0)
    assert torch.equal(before[0], learner.towers.policy.head.weight)
    assert not torch.equal(before[1], learner.towers.critic.weight)


def test_a_decision_is_answered_alike_whatever_shares_its_batch(tmp_path):
    omaha_agents.save(agent := learner_for(Rules()).agent(), tmp_path)
    tables = Tables(Rules(min_stack=100), 3, 0, None)
    tables.reset()
    view = tables.view([0, 0, 1, 2, 2, 0]).replace(hole=np.arange(24).reshape(6, 4))
    singly = np.vstack([agent.probabilities(view[row])[1] for row in range(6)])
    assert omaha_agents.load(tmp_path).probabilities(view)[1] == pytest.approx(singly, abs=1e-5)
    assert agent.probabilities(view[:2])[1] == pytest.approx(singly[:2], abs=1e-5)
    assert len(np.unique(singly[:, 0].round(4))) == 6


def test_it_nears_the_equilibrium_of_a_small_game(tmp_path):
    river = Rules("limit", first_street="river", ante=20, board=BOARD, deck="As Ah 3s 3c 5h 5d 8c Kh Kd Qs Jc")
    train = SMALL["train"] | {"decisions": 12_000, "tables": 4, "range_size": 64, "checkpoint_every": 10**6}
    run({"rules": river.to_dict(), "train": train | {"learning_rate": 0.02}}, tmp_path)
    assert exploit(tmp_path, river)["bound"]["bb_per_100"] < 20  # random play loses 171, and calling 34


def test_it_learns_to_answer_bets_that_it_never_makes(tmp_path):
    rules = Rules("no-limit", "high", first_street="river", ante=10, board=BOARD)
    train = SMALL["train"] | {"decisions": 8000, "tables": 4, "range_size": 64, "checkpoint_every": 10**6}
    run({"rules": rules.to_dict(), "train": train | {"learning_rate": 0.02, "largest_bet": 2}}, tmp_path)
    agent, folds = omaha_agents.load(tmp_path), []
    for hole in ("KhKd9s9c", "3s3c6h8d"):  # the nuts, and next to nothing
        hand = Hand(rules, button=0, holes=[hole, None], seed=0)
        moves, probs = agent.probabilities(hand.view())
        assert moves[probs > 0].max() == 20
        hand.play(990)
        folds.append(agent.probabilities(hand.view())[1][0, 0])
    assert folds[0] < 0.1 and folds[1] > 0.9


def test_the_average_never_gets_short_enough_to_join_the_circles():
    fresh, started = (make_learner(TrainingJob(Rules(), TrainSection(**TRAIN, recency=50), 0)) for _ in range(2))
    started.job.settings = started.job.settings.model_copy(update={"start": "somewhere"})
    for updates, shares in {1: (1, 0.01), 96: (0.05, 0.01), 1000: (0.01, 0.01), 10_150: (0.005, 0.005)}.items():
        fresh.updates = started.updates = updates
        assert (fresh._newest_share(), started._newest_share()) == pytest.approx(shares)


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_a_stopped_run_ends_as_if_it_had_never_stopped(tmp_path, precision):
    run(SMALL, tmp_path, {"train.precision": precision, "train.games": [{}, {"betting": "no-limit", "min_stack": 15}]})
    before = outcome(tmp_path)
    (tmp_path / "results.json").unlink()
    max((tmp_path / "checkpoints").iterdir()).unlink()
    run(tmp_path)
    assert outcome(tmp_path) == before


@pytest.mark.parametrize("betting", ["limit", "no-limit"])
def test_either_policy_gradient_starts_from_its_agent(tmp_path, betting):
    run(SMALL, tmp_path / "first", {"train.games": [{}, {"betting": betting}], "train.largest_bet": 5})
    view = Hand(Rules(**SMALL["rules"]), seed=0).view()
    wanted = omaha_agents.load(tmp_path / "first").probabilities(view)[1]
    for algorithm in ("vector-pg", "regularised-pg"):
        train = {"algorithm": algorithm, "start": str(tmp_path / "first"), "tables": 2, "learning_rate": 1e-9}
        run(SMALL | {"train": train | {"decisions": 1, "evaluation": {"opponents": []}}}, tmp_path / algorithm)
        agent = omaha_agents.load(tmp_path / algorithm)
        assert agent.probabilities(view)[1][0] == pytest.approx(wanted[0, [0, 1, -1]], abs=1e-5)
        assert agent.largest_bet == 5


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"rules.seats": 3}, "two seats, not 3"),
        ({"train.games": [{}, {"seats": 6}]}, "two seats, not 6"),
        ({"rules": {"betting": "mixed"}}, "single hands of one structure"),
        ({"rules": {"session": "cash"}}, "single hands of one structure"),
        ({"train.network": [64], "train.network_options": {}}, "only two-tower"),
        ({"train.encoding": "compact"}, "reads the compact-v1 encoding"),
        ({"train.bet_sizes": "exact"}, "fractions of the pot"),
        ({"train.opponents": "call"}, "no use for opponents"),
        ({"train.range_size": 4096, "train.tables": 64}, "square of range_size"),
    ],
)
def test_what_it_cannot_train_is_refused_before_any_work(tmp_path, changes, words):
    with pytest.raises(ValueError, match=words):
        run(SMALL, tmp_path / "run", changes)
    assert not (tmp_path / "run").exists()
