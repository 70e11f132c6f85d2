"""The two passes over a betting tree: reach probabilities go down it, and counterfactual values come back up.

Hands come in blocks of 16, one to a lane. A policy has the shape (blocks, nodes, 16), and holds at each node the weight
of the move that leads to it. `leaves` has the shape (groups, hands, 16), with a lane for each node that ends the hand.
"""

from typing import NamedTuple

from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.solving.vectors import LANES, Vector, load, splat, store, transpose, where_above
from omaha_env.engine.state import Array

LEARN, FOLLOW, BEST_RESPOND = range(3)
_NEGLIGIBLE = 1e-20  # smaller numbers would shrink to denormal floats, which are slow


class Node:
    """A point of the betting. Its children are neighbours, and come after it."""

    player: int  # 0 or 1, or -1 where the hand ends
    first_child: int
    children: int
    lane: int  # where the hand ends: its place in `leaves`
    stake: float  # and the chips by which that lane is multiplied, for player 0
    rival_stake: float


class Scratch(NamedTuple):
    by_node: Array
    by_lane: Array


@compiled
def _positive(vector: Vector) -> Vector:
    return where_above(vector, splat(_NEGLIGIBLE), vector, splat(0))


@compiled
def _regret_matching(policy: Array, node: Node) -> tuple[Vector, Vector]:
    """A move's probability is its positive weight times the first of these, plus the second."""
    total, zero = splat(0), splat(0)
    for child in range(node.first_child, node.first_child + node.children):
        total += _positive(load(policy, child))
    return where_above(total, zero, splat(1) / total, zero), where_above(total, zero, zero, splat(1 / node.children))


@compiled
def _reach_down(tree: Array, player: int, policy: Array, sums: Array, weight: float, reach: Array) -> None:
    store(reach, 0, splat(1))
    for index in range(len(tree)):
        node, here = tree[index], load(reach, index)
        if node.player != player:
            for child in range(node.first_child, node.first_child + node.children):
                store(reach, child, here)
            continue
        scale, even = _regret_matching(policy, node)
        for child in range(node.first_child, node.first_child + node.children):
            flow = _positive(here * (_positive(load(policy, child)) * scale + even))
            store(reach, child, flow)
            if weight:
                store(sums, child, load(sums, child) + splat(weight) * flow)


@kernel
def reach_leaves(
    tree: Array,
    player: int,
    policy: Array,
    sums: Array,
    weight: float,
    weights: Array,
    leaves: Array,
    scratch: Scratch,
    start: int,
    stop: int,
) -> None:
    """Write a player's range at each leaf, from its `weights` at the root. Add `weight` times its policy to `sums`."""
    for block in range(start, stop):
        _reach_down(tree, player, policy[block], sums[block], weight, scratch.by_node)
        for index in range(len(tree)):
            if not tree[index].children:
                store(scratch.by_lane, tree[index].lane, load(scratch.by_node, index) * load(weights, block))
        for group in range(len(leaves)):
            transpose(scratch.by_lane, group * LANES, leaves[group], block * LANES)


@compiled
def _value_of(node: Node, is_own: bool, task: int, policy: Array, values: Array) -> Vector:
    children, value = range(node.first_child, node.first_child + node.children), splat(0)
    if not is_own:
        for child in children:
            value += load(values, child)
    elif task == BEST_RESPOND:
        value = load(values, node.first_child)
        for child in children:
            value = where_above(value, load(values, child), value, load(values, child))
    else:
        scale, even = _regret_matching(policy, node)
        for child in children:
            value += (_positive(load(policy, child)) * scale + even) * load(values, child)
    return value


@compiled
def _add_regrets(node: Node, value: Vector, values: Array, regrets: Array, discount: float) -> None:
    for child in range(node.first_child, node.first_child + node.children):
        regret = load(regrets, child) + load(values, child) - value
        halved = where_above(regret, splat(-_NEGLIGIBLE), splat(0), regret * splat(0.5))
        store(regrets, child, where_above(regret, splat(0), regret * splat(discount), halved))


@kernel
def back_up(
    tree: Array,
    player: int,
    task: int,
    policy: Array,
    discount: float,
    leaves: Array,
    out: Array,
    scratch: Scratch,
    start: int,
    stop: int,
) -> None:
    """Write a player's values to `out`, at as many of the first nodes as it has room for.

    To `LEARN`, the policy is the regrets. They are updated, and positive ones are multiplied by `discount`.
    """
    values = scratch.by_node
    for block in range(start, stop):
        for group in range(len(leaves)):
            transpose(leaves[group], block * LANES, scratch.by_lane, group * LANES)
        for index in range(len(tree) - 1, -1, -1):
            node = tree[index]
            if node.children:
                value = _value_of(node, node.player == player, task, policy[block], values)
            else:
                value = load(scratch.by_lane, node.lane) * splat(node.rival_stake if player else node.stake)
            store(values, index, value)
            if task == LEARN and node.player == player:
                _add_regrets(node, value, values, policy[block], discount)
        for index in range(out.shape[1]):
            store(out[block], index, load(values, index))
