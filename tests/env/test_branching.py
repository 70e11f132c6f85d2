"""Copies of a spot, with the hidden cards dealt anew or kept."""

import pickle
import random
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chisquare

import omaha_agents
from omaha_env import CALL, FOLD, Actions, Freezeout, Hand, Rules, Step, Tables, View, encode, equity, parse_cards
from omaha_env.game.posts import Posts
from omaha_env.histories import read_hands, to_phh
from omaha_env.histories.recorded_hand import recorded_hand
from tests.env import random_games
from tests.env.support import ENCODINGS, own_encoder, pick

SEEDS = st.integers(0, 2**32)
COPIES = 3


def whole(view):
    """All that a view holds, hidden fields too, apart from `table`."""
    return pickle.dumps(view.replace(table=0))


def as_bytes(step):
    return [getattr(step, name).tobytes() for name in Step.__slots__]


def any_move(hand, rng):
    return random_games.in_chips(random_games.random_move(rng, hand.legal, (0.2, 0.4)))


def single_hand(rng):
    rules = random_games.random_rules(rng)
    return Hand(rules, random_games.random_stacks(rng, rules), seed=rng.getrandbits(32))


def session_hand(rng):
    rules = random_games.random_session_rules(rng, rng.choice(("cash", "freezeout")))
    tables, numbers = Tables(rules, 1, rng.getrandbits(32), None), np.random.default_rng(rng.getrandbits(32))
    step = tables.reset()
    for _ in range(rng.randint(0, 40)):
        step = tables.step(pick(step.mask, numbers))
    return tables.hand(0)


def hand_from_a_history(rng):
    """With a big-blind ante, dead small blinds, posts out of position, and stacks too short for them."""
    rules = random_games.random_rules(rng)
    (small, big), seats = rules.blinds, rules.seats
    blinds, dead = [rng.choice((0, 0, big)) for _ in range(seats)], [rng.choice((0, small, big)) for _ in range(seats)]
    small_seat, big_seat = (rng.choice((None, 0)), 1)
    blinds[:2] = small * (small_seat is not None), big
    posts = Posts([rules.ante] * seats, blinds, dead, small_seat, big_seat)
    return recorded_hand(
        rules, random_games.random_stacks(rng, rules), seats - 1, *random_games.random_deal(rng, seats), posts
    )


def spot(rng):
    while True:
        hand = rng.choice((single_hand, session_hand, hand_from_a_history))(rng)
        for _ in range(rng.randint(0, 3 * hand.rules.seats)):
            if not hand.over:
                hand.play(any_move(hand, rng))
        if not hand.over:
            return hand


def with_cards_of(hand, branch):
    """The same hand with a branch's cards, put straight into its deck so that no branching code is used."""
    twin = hand.copy()
    for name in ("holes", "board"):
        twin._deck[name] = branch._deck[name]
    return twin


@given(SEEDS)
@settings(max_examples=400)
def test_a_branch_shows_its_view_and_ends_as_a_hand_with_the_same_cards_does(seed):
    hand = spot(rng := random.Random(seed))
    view, unit = hand.view(), hand.rules.blinds[1]
    branches = Tables.from_view(view, COPIES, seed, encoding=None)
    assert [whole(branches.view([row])) for row in range(COPIES)] == [whole(view)] * COPIES
    assert whole(Hand.from_view(view, seed).view()) == whole(view)

    twins = [with_cards_of(hand, branches.hand(row)) for row in range(COPIES)]
    for twin in twins:
        cards = [*twin._deck["board"], *twin._deck["holes"][: hand.rules.seats].flat]
        assert len(set(cards)) == len(cards) and set(cards) <= set(range(52))
    rewards, ends = np.zeros((COPIES, hand.rules.seats)), np.zeros(COPIES)
    while not all(twin.over for twin in twins):
        moves = [12345 if twin.over else any_move(twin, rng) for twin in twins]
        for twin, move in zip(twins, moves, strict=True):
            if not twin.over:
                twin.play(move)
        step = branches.play(moves)
        assert step.seat.tolist() == [-1 if twin.over else twin.actor for twin in twins]
        rewards, ends = rewards + step.rewards, ends + step.done
    assert (ends == 1).all() and not step.mask.any()
    for row, twin in enumerate(twins):
        ended = branches.hand(row)
        for name in ("payoffs", "awards", "history", "board", "show_order", "posts"):
            assert getattr(ended, name) == getattr(twin, name)
        assert rewards[row].tolist() == twin._dealer.hand_rewards[0].tolist()
        if not isinstance(hand.rules.session, Freezeout):  # where rewards hold prizes too
            assert rewards[row] * unit == pytest.approx(twin.payoffs)


@given(SEEDS)
@settings(max_examples=150)
def test_hands_that_differ_only_in_hidden_cards_give_identical_branches(seed):
    hand = spot(random.Random(seed))
    other = hand.redeal(hand.actor, seed)
    assert other._deck["holes"].tolist() != hand._deck["holes"].tolist()
    ours, theirs = (Tables.from_view(each.view(), COPIES, seed, encoding=None) for each in (hand, other))
    assert pickle.dumps(ours._dealer) == pickle.dumps(theirs._dealer)


@given(SEEDS)
@settings(max_examples=150)
def test_a_branch_can_begin_at_the_forced_bets_or_from_a_seat_that_looks_on(seed):
    hand = spot(rng := random.Random(seed))
    again = Tables.from_view(hand.view(), seed=seed, encoding=None, from_start=True)
    for entry in hand.history:
        again.play([entry.move])
    assert whole(again.view()) == whole(hand.view())
    seat = rng.choice(np.flatnonzero(hand.dealt_in).tolist())
    branch = Hand.from_view(hand.view(seat), seed)
    assert (branch.actor, branch.legal, branch.key(seat)) == (hand.actor, hand.legal, hand.key(seat))


def test_every_rival_hand_on_a_river_gives_the_exact_equity():
    hole, board = "As2d8hKh", "3c4d8sKs5h"
    hand = Hand(Rules(), button=1, holes=[hole, None], board=board, seed=0)
    for _ in range(6):
        hand.call()
    rivals = list(combinations(sorted(set(range(52)) - set(parse_cards(hole + board))), 4))
    holes = np.full((len(rivals), 2, 4), -1)
    holes[:, 1] = rivals
    branches = Tables.from_view(hand.view(), len(rivals), holes=holes, encoding=None)
    rewards = [branches.play(np.full(len(rivals), CALL)) for _ in range(2)][-1].rewards
    exact = equity([hole, "random"], board)
    assert exact.exact and 0.2 < exact.hands[0].equity < 0.95
    assert (rewards[:, 0].mean() + 1) / 2 == pytest.approx(exact.hands[0].equity, abs=1e-12)  # 20 has no odd chips


def test_hidden_cards_are_even_and_fixed_ones_stay():
    hand = Hand(Rules(seats=3), button=0, holes=["AsAhKsKh", None, None], seed=0)
    holes = np.full((20_000, 3, 4), -1)
    holes[:, 0], holes[:, 1, 2] = parse_cards("KhKsAhAs"), 0
    deck = Tables.from_view(hand.view(), 20_000, 0, holes, None)._dealer.states["deck"]
    assert (deck["holes"][:, 1, 2] == 0).all() and (deck["holes"][:, 0] == hand.holes[0]).all()
    drawn = np.hstack([deck["board"], deck["holes"][:, 1, [0, 1, 3]], deck["holes"][:, 2]])
    unseen = sorted(set(range(1, 52)) - set(hand.holes[0]))
    assert np.isin(drawn, unseen).all()
    assert chisquare([np.bincount(place, minlength=52)[unseen] for place in drawn.T], axis=1).pvalue.min() > 1e-4


def test_copies_of_a_decision_are_neighbours_and_seeds_matter():
    tables = Tables(Rules(seats=4), 5, seed=0)
    view = (tables.reset(), tables.step([1, 2, 0, 1, 5]), tables.view())[-1]
    branches = Tables.from_view(view, 4, seed=1, encoding="tokens", bet_sizes=[0.25])
    assert whole(branches.view()) == whole(view[np.arange(5).repeat(4)])
    assert branches.view().table.tolist() == list(range(20))
    assert np.array_equal(branches.observe().obs, encode(view, "tokens").repeat(4, axis=0))
    assert np.array_equal(branches.observe().mask, Actions(view.rules, [0.25]).mask(view).repeat(4, axis=0))
    assert len({state.tobytes() for state in branches.state()}) == 20
    assert not np.array_equal(Tables.from_view(view, 4, seed=2).state(), branches.state())


@pytest.mark.parametrize("name", ["cash.txt", "tournament.txt", "cents.phh"])
def test_decisions_of_replayed_histories_branch(name):
    for record in read_hands(Path(__file__).parent / "histories" / "samples" / name):
        views, moves = zip(*record.decisions(), strict=True)
        branches = Tables.from_view(View.concatenate(views), seed=0)
        for row, view in enumerate(views):
            branch = branches.hand(row)
            assert whole(branch.view().replace(hole=view.hole)) == whole(view)  # an unknown hole is dealt too
            for move in moves[row:]:
                branch.play(move)
            assert (branch.pot, branch.starting_stacks, sum(branch.payoffs)) == (
                record.hand.pot,
                record.hand.starting_stacks,
                0,
            )
            assert "_omaha" in to_phh(branch)


@pytest.mark.parametrize("encoding", ["cards", own_encoder])
@pytest.mark.parametrize("copy", [True, False])
def test_taken_tables_play_as_their_originals_and_stop_at_the_end(encoding, copy):
    tables, rng = Tables(Rules(seats=3), 6, seed=0, encoding=encoding, copy=copy), np.random.default_rng(0)
    tables.reset()
    tables.step([1] * 6)
    rows, before = [4, 1, 4], pickle.dumps(tables._dealer)
    twins = tables.take(rows)
    assert np.array_equal(twins.state(), tables.state(rows))
    hands, step, total = [tables.hand(row) for row in rows], twins.observe(), 0
    assert np.array_equal(step.obs, tables.observe().obs[rows]) and not step.done.any()
    while (step.seat >= 0).any():
        actions = np.where(step.seat >= 0, pick(step.mask, rng), 99)
        for hand, action in zip(hands, actions, strict=True):
            if not hand.over:
                hand.play(tables.actions.to_moves(hand.view(), [action]))
        step = twins.step(actions)
        total += step.rewards
    assert (total * 10).round().tolist() == [hand.payoffs for hand in hands]
    for after in (twins.observe(), twins.step([0] * 3), twins.play([CALL], [1])):
        assert not (after.done.any() or after.rewards.any() or after.mask.any() or after.obs.any())
    assert pickle.dumps(tables._dealer) == before


@pytest.mark.parametrize("name", omaha_agents.BUILT_IN)
def test_agents_and_encodings_take_a_view_with_finished_tables(name):
    tables, agent, rng = Tables(Rules(), 40, seed=0, deal_on=False), omaha_agents.load(name), np.random.default_rng(0)
    tables.reset()
    step = tables.step([0] * 10, np.arange(10))
    assert not any(encode(tables.view(), encoding)[:10].any() for encoding in ENCODINGS)
    while (step.seat >= 0).any():
        view = tables.view()
        assert np.array_equal(view.seat, step.seat) and np.array_equal(tables.actions.mask(view), step.mask)
        step = tables.play(agent.act(view, rng))


@pytest.mark.parametrize("kind", ["single", "cash", "freezeout"])
def test_dealing_by_hand_gives_the_hands_that_dealing_on_does(kind):
    rng = random.Random(3)
    rules = Rules(seats=3, stack=14, min_stack=1) if kind == "single" else random_games.random_session_rules(rng, kind)
    going, waiting = (Tables(rules, 50, seed=0, deal_on=deal_on) for deal_on in (True, False))
    ours, theirs, numbers = waiting.reset(), going.reset(), np.random.default_rng(0)
    for _ in range(60):
        won = ours.rewards
        while (ours.seat < 0).any():
            ours = waiting.deal()
            won = won + ours.rewards
        assert won == pytest.approx(theirs.rewards + theirs.skipped_rewards)
        assert np.array_equal(ours.obs, theirs.obs)
        actions = pick(ours.mask, numbers)
        ours, theirs = waiting.step(actions), going.step(actions)


def test_stored_tables_go_on_alike():
    first, second = (Tables(Rules(seats=3), 9, seed=seed) for seed in (0, 1))
    first.reset()
    first.step([2] * 9)
    second.load_state_dict(first.state_dict())
    assert all(as_bytes(first.step([1] * 9)) == as_bytes(second.step([1] * 9)) for _ in range(20))
    with pytest.raises(ValueError, match="not 8 of 3 seats"):
        Tables(Rules(seats=3), 8).load_state_dict(first.state_dict())


def flop_view():
    hand = Hand(Rules(), button=1, holes=["AsAhKsKh", None], board="2c3d4h", seed=0)
    hand.call(), hand.call()
    return hand.view()


def holes_with(*cards, seat=1):
    holes = np.full((2, 2, 4), -1)
    holes[1, seat, : len(cards)] = cards
    return holes


def finished(showdown):
    tables = Tables(Rules(), 2, seed=0, deal_on=False)
    tables.reset()
    for action in [1] * 8 if showdown else [0]:
        tables.step([action], [1])
    return tables


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Tables.from_view(flop_view(), 2, holes=holes_with(51)), "Row 1 of holes has As, which the seat holds"),
        (lambda: Tables.from_view(flop_view(), 2, holes=holes_with(0)), "Row 1 of holes has 2c"),
        (lambda: Tables.from_view(flop_view(), 2, holes=holes_with(20, 20)), "Row 1 of holes has 7c"),
        (lambda: Tables.from_view(flop_view(), 2, holes=holes_with(20, seat=0)), "Row 1 .* own seat 7c"),
        (lambda: Tables.from_view(flop_view(), 2, holes=holes_with(52)), "Row 1 of holes has 52"),
        (lambda: Tables.from_view(flop_view(), 3, holes=holes_with(20)), r"shape \(3, 2, 4\).* not \(2, 2, 4\)"),
        (lambda: Tables.from_view(flop_view(), 2, holes=holes_with(20) / 1), "holes must be integers"),
        (lambda: Tables.from_view(flop_view(), 10**12), "at most 4,194,304 tables, copies must be"),
        (lambda: Tables.from_view(flop_view(), 0), "copies must be"),
        (lambda: Tables.from_view(finished(False).view(), 4), "Row 1 of the View is of a finished hand"),
        (lambda: Tables.from_view(finished(False).view(seat=0)), "Row 1 of the View is of a finished hand"),
        (lambda: Hand.from_view(finished(True).hand(1).view(0)), "Row 0 of the View is of a finished hand"),
        (lambda: Hand.from_view(finished(True).view()), "one decision"),
        (lambda: Tables.from_view(flop_view().replace(pot=3, bets=[0, 50])), "Row 0 .* fit no hand"),
        (lambda: Tables.from_view(flop_view().replace(max_raise=5000)), "fit no hand"),
        (lambda: Tables.from_view(Hand(Rules()).view().replace(min_raise=3)), "fit no hand"),
        (lambda: flop_view().replace(stacks=[1, 2, 3]), "stacks has the shape"),
        (lambda: Hand.from_view(flop_view(), holes=[None, "As"]), "holes has As"),
        (lambda: Tables(Rules("limit"), 2).load_state_dict(finished(False).state_dict()), "another game"),
        (lambda: Tables(Rules(), 2).load_state_dict({}), "no `state_dict`"),
        (lambda: Tables.from_view(Hand(Rules())), "Expected a View"),
        (lambda: Tables.from_view(flop_view()).deal(), "one hand only"),
        (lambda: finished(False).deal([0]), "table 0 is not over"),
        (lambda: finished(False).take([2]), "no table 2"),
        (lambda: Actions(Rules()).from_moves(flop_view(), [0]), "Row 0 of moves is 0"),
    ],
    ids=range(25),
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


@given(SEEDS, st.sampled_from([(0.5, 1.0), (2, 0.3, 0.31), (), "exact"]))
@settings(max_examples=150)
def test_a_move_becomes_the_nearest_legal_action(seed, sizes):
    hand = spot(rng := random.Random(seed))
    actions = Actions(hand.rules.replace(session=None, stack=max(hand.starting_stacks)), sizes)
    view = hand.view()
    [mask], [moves] = actions.mask_and_moves(view)
    raises = [move for move in moves[mask] if move > 0]
    for wanted in (FOLD, CALL, 1, *raises[:5], rng.randint(1, 2 * hand.pot + 1), 10**15):
        [action] = actions.from_moves(view, [wanted])
        nearest = min(raises, key=lambda move: (abs(move - wanted), move), default=CALL)
        assert mask[action]
        assert moves[action] == (nearest if wanted > 0 else FOLD if wanted == FOLD and view.can_fold[0] else CALL)


@pytest.mark.parametrize("betting", ["no-limit", "pot-limit"])
@pytest.mark.parametrize("names", [["bets", "stacks"], ["bets", "stacks", "pot", "to_call", "min_raise", "max_raise"]])
def test_replacing_chips_gives_the_view_of_the_real_spot(betting, names):
    def facing(total):
        hand = Hand(Rules(betting, ante=100 * (betting == "pot-limit")), button=0, seed=0)
        hand.raise_to(total)
        return hand.view()

    real, actions = facing(200), Actions(Rules(betting))
    changed = facing(30).replace(**{name: getattr(real, name) for name in names})
    assert changed._tables == real._tables
    if betting == "no-limit":
        assert actions.moves(changed)[0].tolist() == [FOLD, CALL, 390, 400, 600, 1000]


def test_other_fields_follow_too():
    view = Hand(Rules(seats=3), button=0, seed=0).view()
    assert view.replace(stacks=[12, 995, 990]).max_raise == 12
    assert view.replace(can_raise=False).min_raise == CALL
    assert view.replace(pot=115).max_raise == 135
    assert view.replace(pot=115, max_raise=50).max_raise == 50
    assert not view.replace(stacks=[1000, 0, 0]).can_raise
    assert not Hand(Rules(seats=3), button=0, seed=0).view(1).replace(pot=115).can_raise  # it is only looking on
    branch = Hand.from_view(view.replace(pot=315, folded=[False, True, False]), seed=0)
    branch.fold()
    assert branch.payoffs == [-150, -5, 155]


def test_tables_with_the_same_stream_get_the_same_deals():
    usual, twins = Tables(Rules(), 6, seed=1), Tables(Rules(), 3, seed=0, streams=[5, 2, 5])
    usual.reset(), twins.reset(seed=1)
    for _ in range(2):
        assert np.array_equal(twins.state(), usual.state([5, 2, 5]))
        usual.play([FOLD] * 6), twins.play([FOLD] * 3)
    assert twins.view().table.tolist() == [5, 2, 5]
    for play, choices in ((twins.play, [CALL, CALL, 1]), (twins.step, [1, 1, 99])):
        with pytest.raises(ValueError) as refused:
            play(choices)
        assert refused.value.table == 2
    with pytest.raises(ValueError, match="A stream's number"):
        Tables(Rules(), 2, streams=[0, -1])
