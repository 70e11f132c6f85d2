"""`omaha play`."""

import contextlib
import io
import itertools
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer
from rich.text import Text

from omaha_agents import Champion, blueprint_of, trusted_code
from omaha_agents.human import Human
from omaha_env import CALL, FOLD, Agent, Hand, Rules
from omaha_env.game import MAX_HANDS, MAX_SEATS
from omaha_env.histories import HandLog
from omaha_env.plumbing import encodable, printable, whole
from omaha_experiments.cli.app import TrustCode, app, console
from omaha_experiments.cli.rule_flags import with_rule_flags
from omaha_experiments.live_game import PERSON, LiveGame

_COACH = "Who gives hints and reviews your play: champion, or in a small game your first opponent; or none."
_SUIT_STYLES = {"c": "bold green", "d": "bold bright_blue", "h": "bold red", "s": "bold"}


@app.command()
@with_rule_flags
def play(
    rule_fields: dict[str, Any],
    agents: Annotated[
        list[str] | None,
        typer.Argument(metavar="AGENT", help="Your opponents; champion+search by default.", show_default=False),
    ] = None,
    hands: Annotated[int | None, typer.Option(help="Stop after this many hands.")] = None,
    seed: Annotated[int | None, typer.Option(help="The same seed gives the same deals; fresh by default.")] = None,
    save: Annotated[
        Path | None, typer.Option(help="Add the hands to this .phhs file, and not to a new one in this folder.")
    ] = None,
    no_save: Annotated[bool, typer.Option("--no-save", help="Do not save the hands.")] = False,
    coach: Annotated[str | None, typer.Option(help=_COACH, show_default=False)] = None,
    trust_code: TrustCode = False,
) -> None:
    """Play against agents in the terminal."""
    if hands is not None:
        whole(hands, "--hands", 1, MAX_HANDS)
    if save is not None and no_save:
        raise ValueError("--save and --no-save contradict each other: give one.")
    print("Loading...", file=sys.stderr, flush=True)
    from omaha_experiments.coaching.coach import Coach
    from omaha_experiments.entrants import check_can_play, load_entrants, one_agent, rules_for

    with trusted_code(trust_code):
        named = None if coach is None or coach.lower() == "none" else one_agent(coach)
        opponents = load_entrants(agents or ["champion=champion+search"])
    if len(opponents) >= MAX_SEATS:
        raise ValueError(f"A table has room for you and at most {MAX_SEATS - 1} agents, not {len(opponents)}.")
    if len(opponents) > 1:
        rule_fields = {"seats": len(opponents) + 1} | rule_fields
    rules = rules_for(opponents, rule_fields)
    check_can_play(opponents, rules)
    check_can_play(dict([named] if named else []), rules)
    _warm_up(opponents, rules)

    def load_coach() -> tuple[str, Agent]:
        if named or rules.is_small:
            return named or next(iter(opponents.items()))
        if "champion" not in opponents:
            _say("Loading the coach...")
        return one_agent("champion")

    trainer = Coach(load_coach, seed or 0) if coach is None or named else None
    game = LiveGame(rules, opponents, Human(_say, trainer.commands if trainer else None), seed, trainer)
    if isinstance(sys.stdin, io.TextIOWrapper):
        with contextlib.suppress(io.UnsupportedOperation):  # if it has been read from already
            sys.stdin.reconfigure(errors="replace")  # so that stray bytes are a typo like any other
    with contextlib.nullcontext() if no_save else _saving(save, game) as write:
        _say("Type help to see the moves, " + "hint or odds for advice, " * bool(trainer) + "and quit to leave.")
        # Only a person at a terminal needs time to read a result; piped moves must not be spent on it.
        game.run(hands, write, pause=sys.stdin is not None and sys.stdin.isatty())


def _warm_up(opponents: dict[str, Agent], rules: Rules) -> None:
    """Our networks load, and the engine builds its tables and the solver, when they are first needed."""
    for agent in (own for own in opponents.values() if isinstance(blueprint_of(own), Champion)):
        hand = Hand(rules, seed=0)
        while not hand.over:
            agent.act(view := hand.view(), np.random.default_rng(0))
            hand.play(FOLD if view.can_fold[0] and (~view.folded).sum() > 2 else CALL)


def _say(message: str) -> None:
    screen = console()
    safe = "\n".join(printable(line) for line in message.split("\n"))
    text = Text(encodable(safe, screen.encoding))
    text.highlight_regex(r"(?m)^=== .* ===$", "bold yellow")
    for suit, style in _SUIT_STYLES.items():
        text.highlight_regex(rf"\b[2-9TJQKA]{suit}\b", style)
    screen.print(text, soft_wrap=True)


@contextlib.contextmanager
def _saving(path: Path | None, game: LiveGame) -> Iterator[Callable[[Hand], None]]:
    """Opens the file before the first deal, so that a bad path costs no hand, and leaves no empty one behind."""
    new = path is None or not path.exists()
    path = _new_file() if path is None else path
    with HandLog(path) as log:
        try:
            yield lambda hand: log.write(hand, players=game.names, seen_by=PERSON)
        finally:
            log.close()
            if game.hands:
                _say(f"The hands are saved in {printable(path)}.")
            elif new and not path.stat().st_size:
                path.unlink()


def _new_file() -> Path:
    for number in itertools.count(1):
        path = Path(f"omaha-hands-{number}.phhs")
        try:
            path.touch(exist_ok=False)  # claims the name, even against another game in the same folder
        except FileExistsError:
            continue
        except OSError as error:
            raise ValueError(
                f"The hands cannot be saved in this folder ({error.strerror}): give --save PATH or --no-save."
            ) from error
        break
    return path
