"""What an agent with memory is told after each hand."""

from dataclasses import dataclass

from omaha_env.game.hand import Hand
from omaha_env.game.moves import Move
from omaha_env.game.rules import Rules


@dataclass(frozen=True)
class HandResult:
    """A finished hand as one seat saw it. Lists are by seat, and amounts are in chips."""

    rules: Rules
    seat: int
    betting: str
    blinds: tuple[int, int]
    ante: int
    button: int
    starting_stacks: list[int]  # 0 for a seat that was dealt out
    hole: list[int]
    board: list[int]
    history: list[Move]
    shown: dict[int, list[int]]  # the cards turned up at showdown, in the order of showing
    pots: list[int]
    payoffs: list[int]

    @staticmethod
    def of(hand: Hand, seat: int) -> "HandResult":
        """What a seat saw of a finished hand."""
        if hand.show_order is None or hand.pots is None or hand.payoffs is None:
            raise ValueError("The hand is not over yet.")
        holes = hand.holes
        return HandResult(
            rules=hand.rules,
            seat=seat,
            betting=hand.betting,
            blinds=hand.blinds,
            ante=hand.ante,
            button=hand.button,
            starting_stacks=hand.starting_stacks,
            hole=list(holes[seat]),
            board=hand.board,
            history=hand.history,
            shown={other: holes[other] for other in hand.show_order if other not in hand.mucked},
            pots=hand.pots,
            payoffs=hand.payoffs,
        )
