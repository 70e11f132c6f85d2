"""How the agent itself, the blueprint, would have played other hands: up to the river, and on it."""

import numpy as np

from omaha_env import CALL, FOLD, Agent, View
from omaha_env.analysis import BettingTree, likelihoods, probabilities_with

_LIGHTEST = 0.05  # of an average hand's weight at the root: a lighter one is not asked about


def reach_of(agent: Agent, decisions: View, made: np.ndarray, holes: np.ndarray) -> np.ndarray:
    """How likely the agent is to make these moves with each hand. One that it never makes tells nothing."""
    if not len(made):
        return np.ones(len(holes))
    rows = np.arange(len(made)).repeat(len(holes))
    moves, probs = probabilities_with(agent, decisions, rows, np.tile(holes, (len(made), 1)))
    each = map(likelihoods, np.split(moves, len(made)), np.split(probs, len(made)), made)
    return np.prod([own if own.any() else own + 1 for own in each], axis=0)


def flows_in(agent: Agent, tree: BettingTree, player: int, holes: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """(nodes, hands): how the agent's moves as `player` divide the `weights`. A raise counts as the nearest there."""
    flows, level, lightest = np.zeros((len(tree), len(holes))), range(1), _LIGHTEST * weights.mean()
    flows[0] = weights
    while len(level):
        below = range(level.stop, tree.children(level[-1]).stop)
        flows[below] = flows[tree.parents[below]] * (tree.players[tree.parents[below]] != player)[:, None]
        nodes = level.start + np.flatnonzero(tree.players[level] == player)
        rows, hands = np.nonzero(flows[nodes] > lightest)
        if len(rows):
            moves, probs = probabilities_with(agent, tree.view, nodes[rows], holes[hands])
            children = _nearest_children(tree, nodes, rows, moves)
            parts = probs * flows[nodes[rows], hands, None]
            places = (children - below.start) * len(holes) + hands[:, None]
            flows[below] += np.bincount(places.ravel(), parts.ravel(), flows[below].size).reshape(len(below), -1)
        level = below
    return flows


def _nearest_children(tree: BettingTree, nodes: np.ndarray, rows: np.ndarray, moves: np.ndarray) -> np.ndarray:
    children, starts = np.empty(moves.shape, np.int64), rows.searchsorted(np.arange(len(nodes) + 1))
    for node, start, stop in zip(nodes, starts, starts[1:], strict=False):
        children[start:stop] = nearest_child(tree, node, moves[start:stop])
    return children


def nearest_child(tree: BettingTree, node: int, moves: np.ndarray) -> np.ndarray:
    """A fold or a raise that the tree does not have is taken for a call."""
    children = tree.children(node)
    known = tree.moves[children.start : children.stop]
    bounds = np.where(known[:-1] == FOLD, FOLD, np.where(known[:-1] == CALL, 0, (known[:-1] + known[1:]) / 2))
    return children.start + bounds.searchsorted(moves)
