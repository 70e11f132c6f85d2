"""Plays one batch of one match. This is the unit of work that goes to a worker."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from omaha_env import Agent, Hand
from omaha_env.checks import seed_key
from omaha_env.dealer import Dealer
from omaha_env.engine import luck, styles
from omaha_env.engine.state import NOBODY
from omaha_env.hand import hand_at
from omaha_env.lineup import Lineup, has_memory
from omaha_experiments.tournaments.plan import Match, Plan
from omaha_experiments.tournaments.referee import FoulError, Referee, foul
from omaha_experiments.workers import torch_threads

BIGGEST = 5
MAX_FREEZEOUT_HANDS = 100_000


class Job(NamedTuple):
    plan: Plan
    match: Match
    batch: int
    rounds: int
    keep_hands: bool


class Played(NamedTuple):
    hand: Hand
    players: list[str]


@dataclass
class Score:
    """What each of a match's agents did, by round unless said otherwise. Rewards are in big blinds."""

    job: Job
    positions: np.ndarray  # (rounds, agents, positions, 2): rewards and hands
    sittings: np.ndarray  # (rounds, agents)
    terms: np.ndarray  # (rounds, agents, terms) of luck
    counts: np.ndarray  # (agents, counts) of style
    places: np.ndarray  # (agents, places); a tie is shared
    biggest: list[Played] = field(default_factory=list)
    hands: list[Played] = field(default_factory=list)


def keep_biggest(hands: list[Played]) -> list[Played]:
    """The largest pots, one for each deal: its replays would tell the same story."""
    by_deal: dict[str, Played] = {}
    for played in sorted(hands, key=lambda played: -played.hand.pot):
        by_deal.setdefault(str(played.hand.holes), played)
    return list(by_deal.values())[:BIGGEST]


class _Replay:
    """One seating of a batch. It holds each deal once, so no agent is ever shown two replays of a deal together."""

    def __init__(self, score: Score, agents: list[Agent], seated: np.ndarray, number: int) -> None:
        self.score, (plan, match, batch, rounds, _) = score, score.job
        self.plan, self.labels = plan, [plan.labels[entrant] for entrant in match.entrants]
        own = f"{batch} {number}"
        deals = f"{own} {match.entrants}" if plan.luck == "plain" or any(map(has_memory, agents)) else batch
        self.dealer = Dealer(plan.rules, rounds, seed_key(plan.seed, f"deals {deals}"))
        self.lineup = Lineup(self.dealer, agents)
        self.lineup.seated[:] = seated
        dice, *rngs = (np.random.default_rng(seed_key(plan.seed, f"play {own} {n}")) for n in range(len(agents) + 1))
        self.referee = Referee(self.dealer, rngs, dice)
        self.noise = np.uint64(seed_key(plan.seed, f"luck {deals}"))

        by_seat = (rounds, plan.rules.seats)
        self.positions, self.counts = np.zeros((*by_seat, by_seat[1], 2)), np.zeros((*by_seat, styles.COUNTS), np.int64)
        self.terms, self.shares = np.zeros((*by_seat, luck.TERMS)), np.zeros(by_seat)
        self.marks = np.zeros((rounds, 2), np.int64)

    def play(self) -> None:
        dealer, rows = self.dealer, self.dealer.rows
        self._deal(rows)
        while len(rows):
            over = dealer.seat[rows] == NOBODY
            finished, rows = rows[over], rows[~over]
            self._move(rows)
            if len(finished):
                self._book(finished)
                again = finished[self._goes_on(finished)]
                self._deal(again)
                rows = np.concatenate([rows, again])
        self._credit_agents()

    def _follow(self, kernel: Callable[..., None], rows: np.ndarray) -> None:
        if self.plan.luck == "corrected":
            kept = self.shares, self.marks, self.terms
            kernel(self.dealer.states, self.dealer.ranks, rows, self.noise, luck.RUNOUTS, *kept)

    def _deal(self, rows: np.ndarray) -> None:
        self.dealer.deal(rows)
        self._follow(luck.follow_deal, rows)
        self._follow(luck.follow_board, rows)

    def _move(self, rows: np.ndarray) -> None:
        for index, agent, waiting in self.lineup.to_act(rows):
            moves, options = self.referee.ask(index, agent, waiting)
            if self.plan.luck == "corrected" and options is not None and options[0].shape[1] > 1:
                luck.follow_choices(self.dealer.states, waiting, *options, moves, self.shares, self.terms)
            self.dealer.play(moves, waiting)
        self._follow(luck.follow_board, rows)

    def _book(self, rows: np.ndarray) -> None:
        dealer, score = self.dealer, self.score
        styles.count_hands(dealer.states, dealer.histories, rows, self.counts, self.positions)
        for row, seat in self.lineup.to_tell(rows):
            try:
                self.lineup.tell(row, seat)
            except (Exception, SystemExit) as error:
                raise foul(int(self.lineup.seated[row, seat]), error, dealer, row) from None
        pots = dealer.tables["pot"][rows]
        large = np.flatnonzero(pots > (score.biggest[-1].hand.pot if len(score.biggest) == BIGGEST else -1))
        if len(large):
            largest = rows[large[np.argsort(-pots[large], kind="stable")[:BIGGEST]]]
            score.biggest = keep_biggest(score.biggest + self._hands(largest))
        if score.job.keep_hands:
            score.hands += self._hands(rows)

    def _hands(self, rows: np.ndarray) -> list[Played]:
        seated = self.lineup.seated
        return [Played(hand_at(self.dealer, row), [self.labels[index] for index in seated[row]]) for row in rows]

    def _goes_on(self, rows: np.ndarray) -> np.ndarray:
        dealt = self.dealer.tables["hand_number"][rows] + 1
        if not self.plan.freezeout:
            return dealt < self.plan.hands_a_table
        if dealt.max() >= MAX_FREEZEOUT_HANDS:
            raise ValueError(
                f"A freezeout has not ended in {MAX_FREEZEOUT_HANDS:,} hands: let its blinds rise further."
            )
        return ~self.dealer.session_over[rows]

    def _credit_agents(self) -> None:
        score, rounds, seats = self.score, self.dealer.rows, self.plan.rules.seats
        places = self.dealer.sessions["places"][:, :seats]
        for seat, agents in enumerate(self.lineup.seated.T):
            score.positions[rounds, agents] += self.positions[:, seat]
            score.terms[rounds, agents] += self.terms[:, seat]
            score.sittings[rounds, agents] += 1
            np.add.at(score.counts, agents, self.counts[:, seat])
            if self.plan.freezeout:
                tied = (places == places[:, [seat]]).sum(1, keepdims=True)
                np.add.at(score.places, agents, (np.abs(np.arange(1, seats + 1) - places[:, [seat]]) < tied / 2) / tied)


def play_batch(job: Job, agents: list[Agent]) -> Score:
    """`agents` are those of the match. A `FoulError` names one of the whole tournament."""
    seats, shape = job.plan.rules.seats, (job.rounds, len(agents))
    score = Score(
        job,
        positions=np.zeros((*shape, seats, 2)),
        sittings=np.zeros(shape),
        terms=np.zeros((*shape, luck.TERMS)),
        counts=np.zeros((len(agents), styles.COUNTS), np.int64),
        places=np.zeros((len(agents), seats)),
    )
    rng = np.random.default_rng(seed_key(job.plan.seed, f"seats {job.batch}"))
    try:
        with torch_threads(1):
            for number, seated in enumerate(job.match.seatings(seats, job.rounds, rng)):
                _Replay(score, agents, seated, number).play()
    except FoulError as failure:
        raise FoulError(job.match.entrants[failure.agent], failure.error, failure.hand) from None
    return score
