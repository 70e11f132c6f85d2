"""A scene as plain text, which is ASCII but for the names."""

from omaha_env.game.cards import format_cards
from omaha_env.plumbing.terminal import GLUE, columns, signed
from omaha_env.rendering.scene import Scene, Seat, winners


def scene_text(scene: Scene) -> str:
    return "\n".join([f"{scene.game}, {scene.stakes}", *table_lines(scene), *pot_lines(scene)])


def table_lines(scene: Scene) -> list[str]:
    """The board, and a row for each seat."""
    board = f"  [{format_cards(scene.board)}]" if scene.board else ""
    rows = [["", "", "Stack", "Net" if scene.pots else "Bet", "Cards", ""]]
    for number, seat in enumerate(scene.seats):
        marks = (">" if seat.status == "to act" else " ") + ("D" if number == scene.button else " ")
        chips = signed(seat.payoff) if seat.payoff is not None else f"{seat.bet:,}" if seat.bet else ""
        rows.append([marks, seat.name, f"{seat.stack:,}", chips, format_cards(seat.cards), _remark(scene, seat)])
    return [f"{scene.stage}{board}  pot {scene.pot:,}", *columns(rows, right=(2, 3))]


def pot_lines(scene: Scene) -> list[str]:
    """Who won which half of which pot, and with what."""
    rows, named = [], set()
    for pot in scene.pots:
        for share in pot.shares:
            words = f"{share.half} {share.chips:,} {winners(scene, share)}".strip()
            if share.made:
                words += f" with {share.made.name}"
                if len(share.winners) == 1 and share.made not in named:  # seats that tie hold different cards
                    words += f" ({format_cards(share.made.cards, GLUE)})"
                    named.add(share.made)
            rows.append([f"{pot.name}:" if share is pot.shares[0] else "", words])
    return columns(rows, gap=" ")


def _remark(scene: Scene, seat: Seat) -> str:
    if seat.high is not None:
        return seat.high.name + (f"; low {seat.low.name}" if seat.low else "")
    if scene.pots or not seat.live:
        return seat.status
    return ", ".join(filter(None, [seat.last_move, seat.status]))
