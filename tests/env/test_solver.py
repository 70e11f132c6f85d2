import numpy as np
import pytest

from omaha_env import CALL, FOLD, Hand, Range, Rules, parse_cards, solve_river
from omaha_env.analysis import HIGH_CLASSES, LOW_CLASSES, BettingTree, HandPayoffs, RiverCFR, all_holes, hand_classes

DRY, LOW = "Ks Kd 9h 9c 4d", "3c 4d 8h Ks Qd"
ONE_BET = {"bet_sizes": [1], "cap": 1, "target": 0.01}


@pytest.mark.parametrize(("size", "bluffs", "calls"), [(1, 1 / 2, 1 / 2), (0.5, 1 / 3, 2 / 3), (2, 2 / 3, 1 / 3)])
def test_nuts_or_air_against_a_bluff_catcher(size, bluffs, calls):
    """With the nuts half the time, a bet of s pots takes (1 + s / (1 + s)) / 2 of the pot."""
    solution = solve_river(
        "KhKc2c3c, 5s6s7h2h", "AsAhJcTc", DRY, 100, 1000, "no-limit", **ONE_BET | {"bet_sizes": [size]}
    )
    assert solution.values == pytest.approx((50 + 50 * bluffs, 50 - 50 * bluffs), abs=0.05) and solution.reached
    nuts, air = solution.decision().by_hand()
    assert (nuts["high"], nuts["probabilities"][1], air["probabilities"][1]) == pytest.approx(
        ("nuts", 1, bluffs), abs=0.01
    )
    [catcher] = solution.decision([100 * size]).by_hand()
    assert catcher["probabilities"] == pytest.approx([1 - calls, calls], abs=0.01)
    assert [*catcher["move_values"], air["value"]] == pytest.approx([0, 0, 0], abs=0.5)


def test_a_shared_low_is_quartered():
    """It pays a pot of 100 with its quarter of 300, so it folds; in limit it calls 20 for a quarter of 140."""
    spot = "As2sKhKc", "Ah2h9c9d", LOW, 100, 400
    assert solve_river(*spot, **ONE_BET).values == pytest.approx((100, 0), abs=0.05)
    assert solve_river(*spot, "limit", target=0.01).values == pytest.approx((85, 15), abs=0.05)
    assert solve_river(*spot, "limit", "high", target=0.01).values == pytest.approx((100, 0), abs=0.05)


def test_a_locked_low_bets_for_free():
    """It has half at least, so it always bets. A call of 100 for half of 300 pays if it scoops under a third.

    With a fifth of scoops, the call wins 20.
    """
    assert solve_river("As2sKhKc, Ah2h9c9d", "QsQhJcJd", LOW, 100, 400, **ONE_BET).values[0] == pytest.approx(
        100, abs=0.05
    )
    assert solve_river("As2sKhKc@20, Ah2h9c9d@80", "QsQhJcJd", LOW, 100, 400, **ONE_BET).values[0] == pytest.approx(
        80, abs=0.05
    )


def test_a_hand_that_blocks_the_nuts_never_meets_them():
    solution = solve_river("KhKc2c3c, 5s6s7h2h", "AsAhKcTc, AdAcJcTd", DRY, 100, 100, **ONE_BET)
    blocker, _ = solution.decision([100]).by_hand()
    assert (blocker["cards"], blocker["move_values"]) == ("As Ah Kc Tc", pytest.approx([0, 200], rel=0.01))


def by_playing(hand, solution, line, best, ranges):
    """The first seat's payoffs for each pair of real hands, with the player `best` playing a best response."""
    if hand[0][0].over:
        return np.array([[0 if own is None else own.payoffs[0] for own in row] for row in hand], float)
    decision, results = solution.decision(line), []
    for move in decision.moves:
        later = [[own and own.copy() for own in row] for row in hand]
        [own.play(move) for row in later for own in row if own]
        results.append((later, (*line, move)))
    rows = [
        [sorted(hole) for hole in decision.holes.tolist()].index(hole)
        for hole in ranges[decision.player].holes.tolist()
    ]
    chances = np.expand_dims(decision.probabilities[rows].T, 2 - decision.player)
    if decision.player != best:
        return sum(
            chance * by_playing(later, solution, path, best, _scaled(ranges, decision.player, chance.ravel()))
            for (later, path), chance in zip(results, chances, strict=True)
        )
    values = np.array([by_playing(later, solution, path, best, ranges) for later, path in results])
    choice = (
        (values @ ranges[1].weights).argmax(0)[:, None] if best == 0 else (ranges[0].weights @ values).argmin(0)[None]
    )
    return np.take_along_axis(values, np.broadcast_to(choice, values.shape[1:])[None], 0)[0]


def _scaled(ranges, player, chances):
    return [Range(own.holes, own.weights * chances) if seat == player else own for seat, own in enumerate(ranges)]


@pytest.mark.parametrize(("betting", "board"), [("pot-limit", "3c 4c 8c Ks Qd"), ("limit", LOW), ("no-limit", DRY)])
def test_values_and_exploitability_are_those_of_real_hands(betting, board):
    rng, holes = np.random.default_rng(1), all_holes("As Ah Ac 2s 2c 5h 5c 6d Kh Qs Qc Jc Th 7s")
    ranges = [
        Range([parse_cards(hole), *holes[rng.choice(len(holes), 11)]], rng.random(12))
        for hole in ("As2s5hKh", "Ah2c6dQs")
    ]
    solution = solve_river(*ranges, board, 64, (400, 300), betting, bet_sizes=[0.5, "all-in"], cap=2, target=3)
    meet = [
        [any({*one}.isdisjoint(other) for other in rival.holes) for one in own.holes]
        for own, rival in (ranges, ranges[::-1])
    ]
    ranges = [Range(own.holes[rows], own.weights[rows]) for own, rows in zip(ranges, meet, strict=True)]
    rules = Rules(betting, first_street="river", ante=32, board=board, cap=2)
    deals = [
        [None if {*one} & {*other} else Hand(rules, [432, 332], 1, [one, other]) for other in ranges[1].holes.tolist()]
        for one in ranges[0].holes.tolist()
    ]
    weights = np.outer(ranges[0].weights, ranges[1].weights) * np.not_equal(deals, None)
    value, first, second = (
        (weights * by_playing(deals, solution, (), best, ranges)).sum() / weights.sum() for best in (None, 0, 1)
    )
    assert solution.values[0] == pytest.approx(32 + value, abs=1e-3) == solution.decision().overall()["value"]
    assert solution.exploitability == pytest.approx((first - second) / 2, abs=1e-3) and solution.exploitability > 0.1


@pytest.mark.parametrize("ranges", [("AA", "A2"), ("AA:xxyy, 23", "As, KK:hh")])
def test_the_head_start_on_merged_hands_changes_no_answer(ranges, monkeypatch):
    spot = *ranges, "3c 4c 8c Ks Qd", 75, 90
    merged = solve_river(*spot, bet_sizes=[1], cap=1, target=0.05, threads=2)
    monkeypatch.setattr("omaha_env.analysis.solver.solve._WORTH_MERGING", 10**9)
    plain = solve_river(*spot, bet_sizes=[1], cap=1, target=0.05, threads=1)
    assert merged.reached and plain.reached and merged.values == pytest.approx(plain.values, abs=0.075)
    assert merged.decision().moves == (CALL, 75)


def test_threads_change_nothing_and_time_stops_it():
    spot = "A2", "KK", LOW, 100, 400
    assert solve_river(*spot, threads=1).to_dict() == solve_river(*spot, threads=3).to_dict()
    stopped = solve_river(*spot, target=0, seconds=0.05)
    assert not stopped.reached and stopped.exploitability > 0


def test_folded_chips_are_paid_as_the_engine_pays_them():
    holes = ["As2sKhKc", "7c7d6c6d", "Ah2h9c9d"]
    hand = Hand(Rules("no-limit", seats=3, first_street="river", ante=12, board=LOW), [900, 900, 112], 2, holes)
    for move in (12, 24, CALL, 300):
        hand.play(move)
    with pytest.raises(ValueError, match="two live seats"):
        BettingTree(hand.view(), [])
    hand.fold()
    tree = BettingTree(hand.view(), [[1]])
    solver = RiverCFR(tree, HandPayoffs([parse_cards(hole) for hole in holes[::-2]], LOW), np.eye(2))
    _, after_fold, after_call = solver.values(0, nodes=len(tree))[:, 0]
    folded, called = (own.play(move) or own.payoffs[2] for own, move in ((hand.copy(), FOLD), (hand.copy(), CALL)))
    assert after_call - after_fold == called - folded


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"board": "3c 4d 8h Ks"}, "five cards, not 4"),
        ({"first": "Ks"}, "first range is empty"),
        ({"first": "AAA", "second": "AA"}, "cannot be dealt together"),
        ({"second": Range(["AsAh2c2d"], [0])}, "second range is empty"),
        ({"bet_sizes": [0.1, 0.2, 0.3, 0.4], "cap": 9}, "more than 5,000 nodes"),
        ({"first": "*", "bet_sizes": [0.1, 0.2, 0.3, 0.4], "cap": 4}, "too large"),
        ({"bet_sizes": [float("nan")]}, "bet_sizes must"),
        ({"bet_sizes": [33, 66]}, "33 is too large"),
        ({"second": "KK,,"}, "The second range cannot be read"),
        ({"first": "As2s@100, 7c7d6c6d@0.001", "second": "As@100, KhKc2h2c@0.001"}, "hardly be dealt"),
        ({"bet_sizes": ["huge"]}, "bet size"),
        ({"betting": "mixed"}, "betting cannot"),
        ({"stack": 0}, "stack must"),
        ({"target": -1}, "target must"),
    ],
)
def test_what_cannot_be_solved_is_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        solve_river(**{"first": "AA", "second": "KK", "board": LOW, "pot": 100, "stack": 4000} | changes)


@pytest.mark.parametrize(
    ("hole", "board", "classes"),
    [
        ("As2sKhKc", LOW, ("nuts", "nut low")),
        ("As5sQhQc", LOW, ("three of a kind", "second low")),
        ("KhQhQcQs", LOW, ("three of a kind", "no low")),
        ("KhKcQhQc", "3c4d8hKs", ("nuts", "no low")),
        ("2s5s9h9c", LOW, ("pair", "third low")),
        ("6s7sJhTc", LOW, ("high card", "weaker low")),
        ("KhQhQcJs", LOW, ("three of a kind", "no low")),
        ("KcQc5h5s", "3c4c8c", ("flush", "no low")),
    ],
)
def test_classes_of_hands(hole, board, classes):
    high, low = hand_classes(parse_cards(hole), parse_cards(board))
    assert (HIGH_CLASSES[high], LOW_CLASSES[low]) == classes


@pytest.mark.parametrize("second", ["As, KhKc2h2c", "As@100, KhKc2h2c@0.001"])
def test_hands_that_can_never_be_dealt_change_nothing(second):
    alone, among = (solve_river("As2s", own, LOW, 100, 400, bet_sizes=[1], cap=2) for own in ("KhKc2h2c", second))
    assert among.reached and among.values == pytest.approx(alone.values)
