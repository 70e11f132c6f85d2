"""Plays batches of matches. One batch of one match is the unit that is saved."""

import copy
import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from omaha_env import Freezeout, HandStats, Luck, Rules, Tables
from omaha_env.analysis import LearnedLuck
from omaha_env.plumbing import seed_key
from omaha_experiments.tournaments.bot_process import BotProcess
from omaha_experiments.tournaments.hand_story import hand_data
from omaha_experiments.tournaments.plan import Match
from omaha_experiments.tournaments.referee import FoulError, Referee, Seated
from omaha_experiments.tournaments.score import BIGGEST, COUNTED, STYLE, Score, keep_biggest
from omaha_experiments.workers import torch_threads

MAX_FREEZEOUT_HANDS = 100_000
_MOST_TABLES = 8192  # for replays that are played side by side
_MEMORY_TABLES = 8  # played at once, where each seat needs its own copy of an agent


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


class _Replay(NamedTuple):
    """One seating of a job."""

    job: Job
    score: Score
    seated: np.ndarray  # (rounds, seats) of indices into the match's entrants
    name: str  # which seeds its random draws

    @property
    def in_sessions(self) -> bool:
        return isinstance(self.job.rules.session, Freezeout) or self.job.hands_a_table > 1

    @property
    def deals(self) -> str:
        return self.name if self.job.luck == "plain" or self.job.match.has_memory else str(self.job.batch)


class _SideBySide:
    """Replays of the same deals. They share one `Tables`, since each step has a cost however few hands it plays."""

    def __init__(self, replays: list[_Replay], players: Seated) -> None:
        job, deals = replays[0].job, replays[0].deals
        self.replays, self.job, self.freezeout = replays, job, isinstance(job.rules.session, Freezeout)
        streams, seed = np.tile(job.rounds, len(replays)), seed_key(job.seed, f"deals {deals}")
        rules = copy.deepcopy(job.rules)
        self.tables = Tables(rules, len(streams), seed, None, copy=False, deal_on=False, streams=streams)
        luck_seed = seed_key(job.seed, f"luck {deals}")
        self.luck = luck_for(rules)(self.tables, luck_seed) if job.luck == "corrected" else None
        seated = np.concatenate([np.take(replay.job.match.entrants, replay.seated) for replay in replays])
        keys = [seed_key(job.seed, f"play {replay.name}") for replay in replays]
        playing = {index: players[index] for replay in replays for index in replay.job.match.entrants}
        self.referee = Referee(self.tables, self.luck, playing, seated, keys, job.rounds)
        self.by_seat = _blank_score(job, *seated.shape)

    def play(self) -> None:
        seats, count = self.tables.reset().seat, len(self.tables)  # every step rewrites `seats`
        at_once = _MEMORY_TABLES if self.job.match.has_memory else count
        for start in range(0, count, at_once):
            self._play_out(rows := np.arange(start, min(start + at_once, count)), seats)
            self.referee.end_sessions(rows)
        self._credit_agents()

    def _play_out(self, rows: np.ndarray, seats: np.ndarray) -> None:
        in_sessions = self.replays[0].in_sessions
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
        totals, dealt_in = self.by_seat, stats.position >= 0
        index, seat = np.nonzero(dealt_in)
        results = np.column_stack([stats.rewards[index, seat], np.ones(len(index))])
        totals.positions[rows[index], seat, stats.position[index, seat]] += results
        columns = [dealt_in, *(getattr(stats, name) for name in STYLE), self.referee.capped[rows]]
        totals.counts[rows] += np.stack(columns, axis=2)
        if self.luck is not None:
            totals.terms[rows] += self.luck.terms[rows]
        if self.freezeout:
            place, places = stats.places[..., None], np.arange(1, dealt_in.shape[1] + 1)
            tied = (stats.places[:, None] == place).sum(2, keepdims=True)
            totals.places[rows] = (np.abs(places - place) < tied / 2) / tied

    def _keep_hands(self, rows: np.ndarray, pots: np.ndarray) -> None:
        rounds = self.job.rounds
        numbers, places = np.divmod(rows, len(rounds))
        for _, own in itertools.groupby(enumerate(self.replays), lambda numbered: id(numbered[1].score)):
            own_numbers = [number for number, _ in own]
            score = self.replays[own_numbers[0]].score
            found = np.flatnonzero((numbers >= own_numbers[0]) & (numbers <= own_numbers[-1]))
            found = found[np.lexsort((places[found], -pots[found]))]
            for index in found[np.sort(np.unique(places[found], return_index=True)[1])[:BIGGEST]].tolist():
                number, least = rounds[places[index]], score.biggest[BIGGEST - 1 :]
                if least and (-pots[index], number) >= (-least[0]["pot"], least[0]["round"]):
                    break
                players = self.replays[numbers[index]].seated[places[index]].tolist()
                hand = hand_data(self.tables.hand(rows[index])) | {"round": number, "players": players}
                score.biggest = keep_biggest([*score.biggest, hand])
        for row, number, place in zip(rows, numbers, places, strict=True) if self.job.keep_hands else ():
            replay = self.replays[number]
            replay.score.hands.append((self.tables.hand(row), replay.seated[place].tolist()))

    def _goes_on(self, stats: HandStats) -> np.ndarray:
        dealt = stats.hand_number + 1
        if not self.freezeout:
            return dealt < self.job.hands_a_table
        if dealt.max() >= MAX_FREEZEOUT_HANDS:
            raise ValueError(
                f"A freezeout has not ended in {MAX_FREEZEOUT_HANDS:,} hands: let its blinds rise further."
            )
        return ~stats.session_over

    def _credit_agents(self) -> None:
        rounds = np.arange(len(self.job.rounds))
        for number, (_, score, seated, _) in enumerate(self.replays):
            rows = slice(number * len(rounds), (number + 1) * len(rounds))
            for seat, agents in enumerate(seated.T):
                score.sittings[rounds, agents] += 1
                for name in ("positions", "terms", "counts", "places"):
                    getattr(score, name)[rounds, agents] += getattr(self.by_seat, name)[rows, seat]
            for column, effort in zip(score.effort.T, self.referee.effort[rows].T, strict=True):
                column += np.bincount(seated.T.ravel(), effort.ravel(), len(column))
            score.drew |= bool(self.referee.drew[rows].any())


def _blank_score(job: Job, rounds: int, agents: int) -> Score:
    seats, shape = job.rules.seats, (rounds, agents)
    return Score(
        positions=np.zeros((*shape, seats, 2)),
        sittings=np.zeros(shape, np.int32),
        terms=np.zeros((*shape, len(luck_for(job.rules).TERMS) * (job.luck == "corrected")), np.float32),
        counts=np.zeros((*shape, len(COUNTED)), np.int32),
        places=np.zeros((*shape, seats * isinstance(job.rules.session, Freezeout))),
        effort=np.zeros((agents, 2)),
    )


def _replays(job: Job, score: Score) -> Iterator[_Replay]:
    rng = np.random.default_rng(seed_key(job.seed, f"seats {job.batch}"))
    for number, seated in enumerate(job.match.seatings(job.rules.seats, len(job.rounds), rng)):
        yield _Replay(job, score, seated, f"{job.batch} {number} {job.match.name}")


def _play_together(jobs: list[Job], players: Seated) -> list[Score]:
    scores = [_blank_score(job, len(job.rounds), len(job.match.entrants)) for job in jobs]
    replays = itertools.chain.from_iterable(map(_replays, jobs, scores))
    try:
        with torch_threads(1):
            for (_, rounds, alone), alike in itertools.groupby(
                replays, lambda replay: (replay.deals, replay.job.rounds, replay.in_sessions)
            ):
                # Sessions deal on when enough tables wait, which must not depend on other matches.
                while some := list(itertools.islice(alike, 1 if alone else _MOST_TABLES // len(rounds) or 1)):
                    _SideBySide(some, players).play()
    except FoulError:
        for player in players.values():  # the others' copies must not outlive their sessions
            if player.has_memory:
                player.stop() if isinstance(player, BotProcess) else player.forget()
        raise
    return scores


def play_jobs(jobs: list[Job], players: Seated) -> tuple[list[Score], FoulError | None]:
    """The scores up to any failure. Neither depends on which jobs are played together, but for the hand of a hang."""
    try:
        return _play_together(jobs, players), None
    except FoulError as error:
        failure, scores = error, list[Score]()
    for job in jobs if len(jobs) > 1 and not failure.hung else ():
        try:
            scores += _play_together([job], players)
        except FoulError as error:
            return scores, error
    return scores[: len(jobs) - 1], failure
