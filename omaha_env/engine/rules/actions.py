"""Numbered actions: which are legal, and the move that each stands for."""

from omaha_env.engine.jit import compiled, kernel
from omaha_env.engine.state import CALL, EXACT, FOLD, MAX_SIZES, NOBODY, ONE_RAISE, SIZED, Array, Menu, Table

FOLD_ACTION, CALL_ACTION, SMALLEST_RAISE, FIRST_SIZE = range(4)

_NUDGE = 1 + 2.0**-50  # as floats, 0.29 * 100 falls just short of 29


@compiled
def sized_raise(table: Table, size: float) -> int:
    """From what a `View` shows and nothing else, so that it follows any change to one."""
    return table.bets[table.seat] + table.to_call + int((table.pot + table.to_call) * size * _NUDGE)


@compiled
def raise_total(table: Table, menu: Menu, action: int) -> int:
    """What a raising action asks for, legal or not."""
    if menu.kind == EXACT:
        return action - CALL_ACTION
    # Worked out whether or not it is wanted, since the processor cannot guess the action.
    total = sized_raise(table, menu.sizes[(action - FIRST_SIZE) % MAX_SIZES])
    total = table.max_raise if action == menu.actions - 1 else total
    return table.min_raise if action == SMALLEST_RAISE else total


@compiled
def nearest_move(table: Table, menu: Menu, action: int) -> int:
    """The action's own move if it is legal. A free fold checks, and a raise is clipped, or calls if there is none."""
    raised = min(max(raise_total(table, menu, action), table.min_raise), table.max_raise)  # CALL if there is no raise
    passed = FOLD if (action == FOLD_ACTION) & table.can_fold else CALL
    return raised if action > CALL_ACTION else passed


@compiled
def is_new_size(table: Table, menu: Menu, index: int) -> bool:
    total = sized_raise(table, menu.sizes[index])
    new = (table.min_raise < total) & (total < table.max_raise)
    for earlier in range(index):
        new &= sized_raise(table, menu.sizes[earlier]) != total
    return new


@compiled
def is_allowed(table: Table, menu: Menu, action: int) -> bool:
    """Whether the seat to act may take an action. Of those with one move, the last stays, or else the lowest."""
    if action <= CALL_ACTION:
        return table.seat != NOBODY if action == CALL_ACTION else table.can_fold
    if menu.kind == EXACT:
        return table.min_raise <= raise_total(table, menu, action) <= table.max_raise
    if menu.kind == ONE_RAISE or action == menu.actions - 1:
        return table.can_raise
    if action == SMALLEST_RAISE:
        return table.min_raise < table.max_raise
    return is_new_size(table, menu, action - FIRST_SIZE)


@compiled
def write_mask(table: Table, menu: Menu, mask: Array) -> None:
    if menu.kind != SIZED:
        for action in range(menu.actions):
            mask[action] = is_allowed(table, menu, action)
        return
    # The same as `is_allowed`, without its branches.
    sizes = menu.actions - FIRST_SIZE - 1
    mask[FOLD_ACTION], mask[CALL_ACTION] = table.can_fold, table.seat != NOBODY
    mask[SMALLEST_RAISE], mask[FIRST_SIZE + sizes] = table.min_raise < table.max_raise, table.can_raise
    for index in range(sizes):
        mask[FIRST_SIZE + index] = is_new_size(table, menu, index)


@kernel
def list_moves(tables: Array, menus: Array, masks: Array, moves: Array) -> None:
    """For each table and action, whether it is legal and its nearest legal move."""
    for row in range(len(tables)):
        write_mask(tables[row], menus[0], masks[row])
        for action in range(moves.shape[1]):
            moves[row, action] = nearest_move(tables[row], menus[0], action)


@kernel
def choose_moves(tables: Array, menus: Array, actions: Array, allowed: Array, moves: Array) -> None:
    """For one action at each table, whether it is legal and its nearest legal move."""
    for row in range(len(tables)):
        allowed[row] = tables[row].seat == NOBODY or is_allowed(tables[row], menus[0], actions[row])
        moves[row] = nearest_move(tables[row], menus[0], actions[row])


@compiled
def nearest_action(table: Table, menu: Menu, move: int) -> int:
    """The legal action nearest to a move. Of two raises that are equally near, the smaller."""
    if move == FOLD and table.can_fold:
        return FOLD_ACTION
    if move < 0 or not table.can_raise:
        return CALL_ACTION
    wanted = min(max(move, table.min_raise), table.max_raise)
    if menu.kind == EXACT:
        return min(wanted + CALL_ACTION, menu.actions - 1)
    best, least = CALL_ACTION, 0
    for action in range(SMALLEST_RAISE, menu.actions):
        total = nearest_move(table, menu, action)
        distance = 2 * abs(total - wanted) + (total > wanted)
        if is_allowed(table, menu, action) and (best == CALL_ACTION or distance < least):
            best, least = action, distance
    return best


@kernel
def choose_actions(tables: Array, menus: Array, moves: Array, actions: Array) -> None:
    for row in range(len(tables)):
        actions[row] = nearest_action(tables[row], menus[0], moves[row])
