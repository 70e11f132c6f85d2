import numpy as np
import pytest
from scipy import stats

from omaha_env import CALL, Luck, Rules, Tables, sample_moves
from omaha_env.analysis import LearnedLuck, learned_luck

NEW = slice(len(Luck.TERMS), None)


def play(rules, count):
    """By a policy unlike any that the network learned from: it overbets, more often with pairs and red boards."""
    tables, rng = Tables(rules, count, 0, None, deal_on=False), np.random.default_rng(0)
    luck, seats = LearnedLuck(tables, seed=0), tables.reset().seat
    while len(rows := np.flatnonzero(seats >= 0)):
        view = tables.view(rows)
        bold = 0.05 + 0.2 * (view.hole[:, 0] // 4 == view.hole[:, 1] // 4) + 0.3 * (view.board.max(1) % 4 == 1)
        moves = np.column_stack([np.minimum(view.max_raise, 3 * view.pot + view.min_raise), np.full(len(rows), CALL)])
        probs = np.column_stack([bold, 1 - bold])
        luck.note_draws(moves, probs, drawn := sample_moves(moves, probs, rng), rows)
        seats = tables.play(drawn, rows).seat
    return luck.terms


@pytest.mark.parametrize("rules", [Rules("no-limit", stack=3000), Rules(split="high", min_stack=3)])
def test_the_terms_have_a_mean_of_zero_whatever_the_network_says(rules, monkeypatch):
    """With these weights, the value of a spot leans hard on the cards, so that any peeking would show."""
    rng, layers = np.random.default_rng(0), learned_luck._layers()
    wrong = [(rng.normal(size=weights.shape).astype(np.float32), bias) for weights, bias in layers]
    monkeypatch.setattr(learned_luck, "_layers", lambda: wrong)
    terms = play(rules, 12_000)
    assert terms[:, 0, NEW].std(0).min() > 1
    assert np.abs(stats.ttest_1samp(terms[:, 0, NEW], 0).statistic).max() < 3.5
    assert np.array_equal(terms[:, 0, NEW], -terms[:, 1, NEW])


@pytest.mark.parametrize("rules", [Rules("limit"), Rules(seats=3), Rules(first_street="turn", ante=5)])
def test_the_terms_stay_zero_in_games_that_it_does_not_suit(rules):
    terms = play(rules, 50)
    assert (LearnedLuck.suit(rules), terms.any(), terms[..., NEW].any()) == (False, True, False)
