"""Plays one batch of one match. This is the unit of work that goes to a worker."""

import copy
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from omaha_env import Agent, Hand, HandStats, IllegalMove, Lineup, Luck, Tables
from omaha_env.game import has_memory
from omaha_env.plumbing import seed_key
from omaha_experiments.tournaments.plan import Match, Plan
from omaha_experiments.tournaments.referee import FoulError, Referee, foul
from omaha_experiments.workers import torch_threads

COUNTED = ("hands", "vpip", "pfr", "postflop_raises", "postflop_calls", "showdown", "scoop", "quartered")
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
        self.tables = Tables(
            copy.deepcopy(plan.rules), rounds, seed_key(plan.seed, f"deals {deals}"), None, copy=False, deal_on=False
        )
        self.luck = Luck(self.tables, seed_key(plan.seed, f"luck {deals}")) if plan.luck == "corrected" else None
        self.lineup = Lineup(agents, rounds, plan.rules.seats)
        self.lineup.seated[:] = seated
        dice, *rngs = (np.random.default_rng(seed_key(plan.seed, f"play {own} {n}")) for n in range(len(agents) + 1))
        self.referee = Referee(self.tables, rngs, dice)

        by_seat = (rounds, plan.rules.seats)
        self.positions, self.counts = np.zeros((*by_seat, by_seat[1], 2)), np.zeros((*by_seat, len(COUNTED)), np.int64)
        self.terms, self.places = np.zeros((*by_seat, len(Luck.TERMS))), np.zeros(by_seat)

    def play(self) -> None:
        rows, seats = np.arange(len(self.tables)), self.tables.reset().seat  # every step rewrites `seats`
        while len(rows):
            over = seats[rows] < 0
            finished, playing = rows[over], rows[~over]
            if len(playing):
                self._move(playing, seats[playing])
            if len(finished) >= len(playing):  # booking costs least in bulk
                stats = self.tables.stats(finished)
                self._book(finished, stats)
                if len(again := finished[self._goes_on(stats)]):
                    self.tables.deal(again)
                rows = np.concatenate([playing, again])
        self._credit_agents()

    def _move(self, rows: np.ndarray, seats: np.ndarray) -> None:
        chosen = np.empty(len(self.tables), np.int64)
        for index, agent, waiting in self.lineup.to_act(rows, seats):
            chosen[waiting], options = self.referee.ask(index, agent, waiting)
            if self.luck is not None and options is not None and options[0].shape[1] > 1:
                self.luck.note_draws(*options, chosen[waiting], waiting)
        try:
            self.tables.play(chosen[rows], rows)
        except IllegalMove as error:
            [row], [seat] = rows[rows == error.table], seats[rows == error.table]
            raise foul(int(self.lineup.seated[row, seat]), error, self.tables, row) from None

    def _count(self, rows: np.ndarray, stats: HandStats) -> None:
        index, seat = np.nonzero(stats.position >= 0)
        self.positions[rows[index], seat, stats.position[index, seat]] += np.column_stack(
            [stats.rewards[index, seat], np.ones(len(index))]
        )
        self.counts[rows] += np.stack([stats.position >= 0, *(getattr(stats, name) for name in COUNTED[1:])], axis=2)
        self.places[rows] = stats.places
        if self.luck is not None:
            self.terms[rows] += self.luck.terms[rows]

    def _book(self, rows: np.ndarray, stats: HandStats) -> None:
        score, pots = self.score, stats.pot
        self._count(rows, stats)
        for row, seat in self.lineup.to_tell(rows):
            try:
                self.lineup.tell(row, seat, self.tables.hand(row))
            except (Exception, SystemExit) as error:
                raise foul(int(self.lineup.seated[row, seat]), error, self.tables, row) from None
        large = np.flatnonzero(pots > (score.biggest[-1].hand.pot if len(score.biggest) == BIGGEST else -1))
        if len(large):
            largest = rows[large[np.argsort(-pots[large], kind="stable")[:BIGGEST]]]
            score.biggest = keep_biggest(score.biggest + self._hands(largest))
        if score.job.keep_hands:
            score.hands += self._hands(rows)

    def _hands(self, rows: np.ndarray) -> list[Played]:
        seated = self.lineup.seated
        return [Played(self.tables.hand(row), [self.labels[index] for index in seated[row]]) for row in rows]

    def _goes_on(self, stats: HandStats) -> np.ndarray:
        dealt = stats.hand_number + 1
        if not self.plan.freezeout:
            return dealt < self.plan.hands_a_table
        if dealt.max() >= MAX_FREEZEOUT_HANDS:
            raise ValueError(
                f"A freezeout has not ended in {MAX_FREEZEOUT_HANDS:,} hands: let its blinds rise further."
            )
        return ~stats.session_over

    def _credit_agents(self) -> None:
        score, rounds, seats = self.score, np.arange(len(self.tables)), self.plan.rules.seats
        places = self.places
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
        terms=np.zeros((*shape, len(Luck.TERMS))),
        counts=np.zeros((len(agents), len(COUNTED)), np.int64),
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
