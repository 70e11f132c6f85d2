"""A person against agents, at one table."""

import contextlib
import copy
import textwrap
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from omaha_agents.human import Human, Quit
from omaha_env import Agent, Freezeout, Hand, HandResult, Luck, Rules, Tables, format_cards
from omaha_env.game import has_memory
from omaha_env.plumbing import WIDTH, columns, seed_key, short_name, signed
from omaha_env.rendering import Scene, pot_lines, scene_of, table_lines
from omaha_experiments.coaching.coach import Coach

__all__ = ["PERSON", "LiveGame"]

PERSON = 0  # the person's seat; the first button is drawn, so no seat is better than another
_YOU = "you"
_MOST_IDLE_HANDS = 200


class LiveGame:
    """Deals, asks each seat for its move, and tells the person all that their seat may see.

    The opponents take the other seats in order, and repeat if there are more seats.
    """

    def __init__(
        self,
        rules: Rules,
        opponents: Mapping[str, Agent],
        person: Human,
        seed: int | None = None,
        coach: Coach | None = None,
    ) -> None:
        if not 0 < len(opponents) < rules.seats:
            raise ValueError(
                f"Give at least one agent, and a seat for each: there are {len(opponents)} agents for "
                f"{rules.seats} seats, one of which is yours."
            )
        self.rules, self.person, self.say = rules, person, person.say
        self.table = Tables(rules, 1, seed, encoding=None, deal_on=False)
        self.coach, self._luck, self.luck = coach, Luck(self.table, seed), 0.0  # the last in big blinds
        self.rngs = [np.random.default_rng(seed_key(seed, f"seat {seat}")) for seat in range(rules.seats)]
        self.names = [_YOU]
        self.agents: list[Any] = [person]
        for seat in range(1, rules.seats):
            label, agent = list(opponents.items())[(seat - 1) % len(opponents)]
            self.names.append(self._free_name(label))
            with self._blaming(seat):
                self.agents.append(copy.deepcopy(agent) if has_memory(agent) else agent)
        self.hands, self.score = 0, [0] * rules.seats
        self._in_hand, self._idle_hands = False, 0

    def _free_name(self, label: str) -> str:
        """A name that no other seat has, even when both are shortened to fit."""
        taken, name, number = {short_name(name).lower() for name in self.names}, label, 1
        while short_name(name).lower() in taken:
            number += 1
            name = f"{label} ({number})"
        return name

    @contextlib.contextmanager
    def _blaming(self, seat: int) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            if seat == PERSON:
                raise
            raise ValueError(f"The agent {self.names[seat]} failed: {type(error).__name__}: {error}") from error

    def run(self, hands: int | None = None, save: Callable[[Hand], None] | None = None, pause: bool = False) -> None:
        """Play until `hands` are played, the session ends, or the person leaves or is out. Then give the score."""
        try:
            while True:
                hand = self._play_hand()
                self._close_hand(hand, save)
                if self.hands == hands or self._session_over():
                    break
                if self._idle_hands >= _MOST_IDLE_HANDS and hands is None and self.rules.session is None:
                    raise ValueError(f"{self._idle_hands} hands in a row left you no decision: try larger stacks.")
                if pause:
                    self.person.ask("Enter for the next hand, or [q]uit > ")
        except Quit:
            pass
        except KeyboardInterrupt:
            self.say("")
        finally:
            self._sum_up()
        self._review()

    def _review(self) -> None:
        with contextlib.suppress(KeyboardInterrupt):  # a second Ctrl-C skips it
            for line in self.coach.costliest(self.hands) if self.coach else ():
                self.say(line)

    def _session_over(self) -> bool:
        stats = self.table.stats()
        return self.rules.session is not None and bool(stats.session_over[0] or stats.places[0, PERSON])

    def _look(self) -> tuple[Hand, Scene]:
        hand = self.table.hand(0)
        return hand, scene_of(hand, PERSON, self.names)

    def _play_hand(self) -> Hand:
        (self.table.deal if self.hands else self.table.reset)()
        self._in_hand, self._idle_hands = True, self._idle_hands + 1
        hand, scene = self._look()
        self.say(f"\n=== Hand {self.hands + 1:,}: {scene.game}, {scene.stakes} ===")
        for what, cards in (("The board always begins", self.rules.board), ("The deck is", self.rules.deck)):
            if cards:
                self.say(textwrap.fill(f"{what} {cards}.", WIDTH))
        while (seat := hand.actor) is not None:
            if seat == PERSON:
                self._idle_hands = 0
                self.say("\n".join(["", *table_lines(scene)]))
            with self._blaming(seat):
                self.table.play(self.agents[seat].act(self.table.view(), self.rngs[seat]))
            if seat == PERSON and self.coach is not None:
                self.coach.note(self.hands + 1, hand.view(), self.table.hand(0).history[-1].move)
            stack, street = hand.stacks[seat], hand.street
            hand, scene = self._look()
            all_in = ", all-in" * (hand.history[-1].amount == stack)
            self.say(_sentence(scene, seat, scene.moves[-1].words + all_in))
            if hand.street > street and hand.actor not in (None, PERSON):  # else the table is about to be shown
                self.say(f"{scene.stage}  [{format_cards(hand.board)}]")
        return hand

    def _close_hand(self, hand: Hand, save: Callable[[Hand], None] | None) -> None:
        if save is not None:
            save(hand)
        self.score = [total + chips for total, chips in zip(self.score, hand.payoffs or [], strict=True)]
        self.hands, self._in_hand, self.luck = self.hands + 1, False, self.luck + self._luck.total()[0, PERSON]
        scene, seated = scene_of(hand, PERSON, self.names), np.flatnonzero(hand.dealt_in).tolist()
        self.say("\n".join(["", *table_lines(scene), *pot_lines(scene)]))
        for seat in seated:
            if news := self._news(hand, seat):
                self.say(_sentence(scene, seat, news))
        chips = (hand.payoffs or [])[PERSON]
        outcome = f"win {chips:,}" if chips > 0 else f"lose {-chips:,}" if chips else "break even"
        self.say(f"You {outcome}. Score: {signed(self.score[PERSON])} after {_hands(self.hands)}.")
        for seat in seated:
            if has_memory(self.agents[seat]):
                with self._blaming(seat):
                    self.agents[seat].hand_over(HandResult.of(hand, seat))

    def _news(self, hand: Hand, seat: int) -> str:
        """What the hand means for a seat's session."""
        if isinstance(self.rules.session, Freezeout):
            place = self._place(seat)
            return place and ("wins the freezeout" if place == "1st" else f"finishes {place}")
        if self.rules.session is not None and hand.stacks[seat] == 0 and not self._session_over():
            return f"buys in again for {self.rules.starting_stack:,}"
        return ""

    def _place(self, seat: int) -> str:
        """A finishing place, or nothing while the seat is still in. Seats that tie hold the mean of their places."""
        places = self.table.stats().places[0]
        if not places[seat]:
            return ""
        tied = int((places == places[seat]).sum())
        best = round(places[seat] - (tied - 1) / 2)
        return "joint " * (tied > 1) + {1: "1st", 2: "2nd", 3: "3rd"}.get(best, f"{best}th")

    def _sum_up(self) -> None:
        if self._in_hand:
            self.say("The unfinished hand does not count.")
        if not self.hands:
            return
        rows = [["", "Chips", "Big blinds", ""]]
        for seat in sorted(range(self.rules.seats), key=lambda seat: -self.score[seat]):
            chips = self.score[seat]
            big_blinds = f"{chips / self.rules.blinds[1]:+,.1f}" if chips else "0"
            rows.append([short_name(self.names[seat]), signed(chips), big_blinds, self._place(seat)])
        self.say("\n".join([f"\nFinal score after {_hands(self.hands)}", *columns(rows, right=(1, 2))]))
        earned = self.score[PERSON] / self.rules.blinds[1] - self.luck
        self.say(f"With the luck of the cards taken out, your result is {earned:+z,.1f} big blinds.\n")


def _sentence(scene: Scene, seat: int, words: str) -> str:
    if seat == PERSON:
        verb, _, rest = words.partition(" ")
        words = f"{'finish' if verb == 'finishes' else verb.removesuffix('s')} {rest}".strip()
    return f"{scene.seats[seat].name} {words}"


def _hands(count: int) -> str:
    return f"{count:,} hand" + "s" * (count != 1)
