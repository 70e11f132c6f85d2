"""An agent that advises the person at the table, from what the person can see."""

import functools
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from omaha_env import Agent, View
from omaha_env.plumbing import short_name
from omaha_experiments.coaching import text
from omaha_experiments.coaching.advice import advice_at
from omaha_experiments.coaching.cards import hand_in_words
from omaha_experiments.coaching.review import Played, hand_of, judge_all
from omaha_experiments.plain_text import wrapped
from omaha_experiments.progress import progress_bar

_COSTLIEST, _MOST_REVIEWED = 3, 300  # decisions
_HINT_DEALS = 4096


class Coach:
    """`load` gives its label and its agent, which may be slow, so it waits until the agent is needed."""

    def __init__(self, load: Callable[[], tuple[str, Agent]], seed: int) -> None:
        self._load, self._seed = functools.cache(load), seed
        self._played = deque[tuple[int, Played]](maxlen=_MOST_REVIEWED)
        self._advice = functools.lru_cache(maxsize=1)(self._advise)
        self.commands = {
            "hint": ("what the coach would do, and what each move is worth", self._guarded(self._hint)),
            "odds": ("your outs, your equity, and the price of a call", self._guarded(self._odds)),
        }

    @staticmethod
    def _guarded(command: Callable[[View], str]) -> Callable[[View], str]:
        """The game goes on if the coach fails, or if Ctrl-C stops it."""

        def answer(view: View) -> str:
            try:
                return command(view)
            except (ValueError, KeyboardInterrupt) as error:
                return "\n".join(wrapped(f"No advice. {error}"))

        return answer

    def _advise(self, view: View) -> dict[str, Any]:
        return advice_at(*self._load(), view, self._seed, _HINT_DEALS)

    def _hint(self, view: View) -> str:
        advice = self._advice(view)
        return "\n".join([*text.move_lines(advice), "", *wrapped(*advice["notes"])])

    def _odds(self, view: View) -> str:
        advice = self._advice(view)
        return "\n".join(
            [
                *wrapped(hand_in_words(advice["hand"]), text.odds_line(advice), *advice["notes"][1:]),
                *text.range_lines(advice),
                "",
            ]
        )

    def note(self, hand: int, view: View, move: int) -> None:
        self._played.append((hand, Played(view, move)))

    def costliest(self, hands: int) -> Iterator[str]:
        """Of the decisions in the first `hands`, which were finished."""
        if not (played := [own for own in self._played if own[0] <= hands]):
            return
        label, agent = self._load()
        with progress_bar("Reviewing", True, after=1) as update:
            verdicts = judge_all(label, agent, [own for _, own in played], self._seed, 1, update, [])
        reviewed = [hand_of(str(hand), [verdict]) for (hand, _), verdict in zip(played, verdicts, strict=True)]
        mistakes = [own for own in text.costliest(reviewed) if own[1]["mistake"]][:_COSTLIEST]
        which = f"your last {len(played):,}" if len(self._played) == _MOST_REVIEWED else f"your {len(played):,}"
        if not mistakes:
            yield from wrapped(
                f"{short_name(label)} finds no clear mistake in {which} decision{'s' * (len(played) > 1)}."
            )
            return
        yield from wrapped(f"The costliest of {which} decisions, by {short_name(label)}'s reckoning:")
        for number, (name, decision) in enumerate(mistakes, 1):
            yield from wrapped(
                f"{number}. {text.mistake_line(name, decision)}", f"   {text.spot_line(decision)}", indent="   "
            )
