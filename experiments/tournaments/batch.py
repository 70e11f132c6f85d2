"""Plays one batch of one match. This is the unit of work that goes to a worker, and that is saved."""

import copy
from typing import NamedTuple

import numpy as np

from omaha_env import Freezeout, HandStats, Luck, Rules, Tables
from omaha_env.analysis import LearnedLuck
from omaha_env.plumbing import seed_key
from omaha_experiments.tournaments.bot_process import BotProcess
from omaha_experiments.tournaments.hand_story import hand_data
from omaha_experiments.tournaments.plan import Match
from omaha_experiments.tournaments.player import Player
from omaha_experiments.tournaments.referee import FoulError, Referee
from omaha_experiments.tournaments.score import BIGGEST, COUNTED, STYLE, Score, keep_biggest
from omaha_experiments.workers import torch_threads

MAX_FREEZEOUT_HANDS = 100_000
MEMORY_TABLES = 8  # played at once, where each seat needs its own copy of an agent


class Job(NamedTuple):
    rules: Rules
    seed: int
    luck: str
    match: Match
    hands_a_table: int
    batch: int
    rounds: range  # of the batch. Those before them were played earlier
    keep_hands: bool


def luck_for(rules: Rules) -> type[Luck]:
    return LearnedLuck if LearnedLuck.suit(rules) else Luck


class _Replay:
    """One seating of a batch. It holds each deal once, so no agent is ever shown two replays of a deal together."""

    def __init__(
        self, job: Job, score: Score, players: list[Player | BotProcess], seated: np.ndarray, number: int
    ) -> None:
        self.job, self.score, self.seated = job, score, seated
        self.freezeout = isinstance(job.rules.session, Freezeout)
        own = f"{job.batch} {number} {job.match.name}"
        deals = own if job.luck == "plain" or job.match.has_memory else job.batch
        self.tables = Tables(
            copy.deepcopy(job.rules), len(seated), seed_key(job.seed, f"deals {deals}"), None, copy=False, deal_on=False
        )
        luck_seed = seed_key(job.seed, f"luck {deals}")
        self.luck = luck_for(job.rules)(self.tables, luck_seed) if job.luck == "corrected" else None
        key = seed_key(job.seed, f"play {own}")
        self.referee = Referee(self.tables, self.luck, players, seated, key, job.rounds.start)

    def play(self) -> None:
        seats, rounds = self.tables.reset().seat, self.job.rounds  # every step rewrites `seats`
        at_once = MEMORY_TABLES if self.job.match.has_memory else len(rounds)
        for start in rounds[::at_once]:
            self._play_out(rows := np.arange(start, min(start + at_once, rounds.stop)), seats)
            self.referee.end_sessions(rows)
        self.score.effort += self.referee.effort
        self.score.drew |= self.referee.drew

    def _play_out(self, rows: np.ndarray, seats: np.ndarray) -> None:
        in_sessions = self.freezeout or self.job.hands_a_table > 1
        while len(rows):
            over = seats[rows] < 0
            finished, playing = rows[over], rows[~over]
            if len(playing):
                self.referee.move(playing, seats[playing])
            if not len(playing) or (in_sessions and len(finished) >= len(playing)):  # booking costs least in bulk
                stats = self.tables.stats(finished)
                self._count(finished, stats)
                self._keep_hands(finished, stats.pot)
                self.referee.end_hands(finished)
                if len(again := finished[self._goes_on(stats)]):
                    self.tables.deal(again)
                rows = np.concatenate([playing, again])

    def _count(self, rows: np.ndarray, stats: HandStats) -> None:
        score, dealt_in, rounds = self.score, stats.position >= 0, rows - self.job.rounds.start
        columns = [dealt_in, *(getattr(stats, name) for name in STYLE), self.referee.capped[rows]]
        counts, results = np.stack(columns, axis=2), np.stack([stats.rewards, dealt_in], axis=2)
        ended = ~self._goes_on(stats)
        for seat, agents in enumerate(self.seated[rows].T):
            score.positions[rounds, agents, stats.position[:, seat]] += results[:, seat] * dealt_in[:, seat, None]
            score.counts[rounds, agents] += counts[:, seat]
            score.sittings[rounds, agents] += ended
            if self.luck is not None:
                score.terms[rounds, agents] += self.luck.terms[rows, seat]
            if self.freezeout:
                place, places = stats.places[:, [seat]], np.arange(1, dealt_in.shape[1] + 1)
                tied = (stats.places == place).sum(1, keepdims=True)
                score.places[rounds, agents] += ended[:, None] * (np.abs(places - place) < tied / 2) / tied

    def _keep_hands(self, rows: np.ndarray, pots: np.ndarray) -> None:
        score = self.score
        for index in np.lexsort((rows, -pots))[:BIGGEST].tolist():
            row, least = int(rows[index]), score.biggest[-1] if len(score.biggest) == BIGGEST else None
            if least and (-pots[index], row) >= (-least["pot"], least["round"]):
                break
            hand = hand_data(self.tables.hand(row)) | {"round": row, "players": self.seated[row].tolist()}
            score.biggest = keep_biggest([*score.biggest, hand])
        if self.job.keep_hands:
            score.hands += [(self.tables.hand(row), self.seated[row].tolist()) for row in rows]

    def _goes_on(self, stats: HandStats) -> np.ndarray:
        dealt = stats.hand_number + 1
        if not self.freezeout:
            return dealt < self.job.hands_a_table
        if dealt.max() >= MAX_FREEZEOUT_HANDS:
            raise ValueError(
                f"A freezeout has not ended in {MAX_FREEZEOUT_HANDS:,} hands: let its blinds rise further."
            )
        return ~stats.session_over


def play_batch(job: Job, players: list[Player | BotProcess]) -> Score:
    """`players` are those of the match. A `FoulError` names one of the whole tournament."""
    seats, shape = job.rules.seats, (len(job.rounds), len(players))
    score = Score(
        positions=np.zeros((*shape, seats, 2)),
        sittings=np.zeros(shape, np.int32),
        terms=np.zeros((*shape, len(luck_for(job.rules).TERMS) * (job.luck == "corrected")), np.float32),
        counts=np.zeros((*shape, len(COUNTED)), np.int32),
        places=np.zeros((*shape, seats * isinstance(job.rules.session, Freezeout))),
        effort=np.zeros((len(players), 2)),
    )
    rng = np.random.default_rng(seed_key(job.seed, f"seats {job.batch}"))
    try:
        with torch_threads(1):
            for number, seated in enumerate(job.match.seatings(seats, job.rounds.stop, rng)):
                _Replay(job, score, players, seated, number).play()
    except FoulError as failure:
        for player in players:  # the others' copies must not outlive their sessions
            if player.has_memory:
                player.stop() if isinstance(player, BotProcess) else player.forget()
        raise FoulError(job.match.entrants[failure.agent], failure.error, failure.hand) from None
    return score
