"""Plays the batches of a plan that the store lacks, and adds them all up."""

import contextlib
import dataclasses
import heapq
import itertools
from collections.abc import Iterator
from typing import NamedTuple

from omaha_env.histories import HandLog
from omaha_experiments.progress import Update
from omaha_experiments.stopping import StopRequest
from omaha_experiments.tournaments.batch import Job
from omaha_experiments.tournaments.dispatch import Dispatcher
from omaha_experiments.tournaments.plan import Match, Plan, Stratum
from omaha_experiments.tournaments.roster import Entrant
from omaha_experiments.tournaments.score import Score
from omaha_experiments.tournaments.settings import Settings
from omaha_experiments.tournaments.store import Key, Store, key_of
from omaha_experiments.tournaments.tally import Tally


class _Batch(NamedTuple):
    """Of all the matches of a stratum."""

    stratum: Stratum
    number: int
    rounds: int


class Schedule:
    """A match's scores depend on nobody else, so they stand when an entrant is added or left out.

    That changes how many rounds a match has. Fewer are the first of those that are stored, and more are added to them.
    """

    def __init__(self, plan: Plan, entrants: list[Entrant], settings: Settings, store: Store) -> None:
        self.plan, self._entrants, self._settings, self._store = plan, entrants, settings, store
        self.tally, self._game = Tally(plan, plan.strata), [plan.rules.to_dict(), settings.seed, settings.luck]
        # With one match and no file, a failure leaves nothing to reuse, and a long match would fill the disk.
        self._keeps = store.lasts or sum(len(stratum.matches) for stratum in plan.strata) > 1
        self._keys: dict[Match, Key] = {}

    def _key(self, batch: _Batch, match: Match) -> Key:
        if match not in self._keys or match.kind == "ring":
            entrants = [self._entrants[index] for index in match.entrants]
            fingerprints = [entrant.fingerprint or entrant.token for entrant in entrants]
            rounds = batch.rounds if match.kind == "ring" else None  # its seatings are drawn for so many
            settings = [*self._game, match.kind, match.name, fingerprints, batch.stratum.hands_a_table, rounds]
            self._keys[match] = key_of(settings, lasting=all(entrant.fingerprint for entrant in entrants))
        return self._keys[match]

    def _batches_of(self, stratum: Stratum) -> Iterator[_Batch]:
        most, size = self._settings.most_rounds(self.plan, stratum), stratum.batch_rounds
        for number in itertools.takewhile(lambda number: number * size < most, itertools.count()):
            yield _Batch(stratum, number, int(min(size, most - number * size)))

    def _batches(self) -> Iterator[_Batch]:
        """Strata take turns, so that their matches have about equal hands."""
        return heapq.merge(
            *map(self._batches_of, self.plan.strata),
            key=lambda batch: batch.number * batch.stratum.batch_rounds * batch.stratum.hands_a_table,
        )

    def _jobs(self, batch: _Batch) -> list[Job]:
        """New matches come first: they may show more failures, which would change the rounds again."""
        settings, new, begun = self._settings, list[Job](), list[Job]()
        game = settings.rules, settings.seed, settings.luck
        for match in batch.stratum.matches:
            stored, drew = self._store.has(self._key(batch, match), batch.number)
            if stored < batch.rounds:
                rounds = range(0 if drew else stored, batch.rounds)
                job = Job(*game, match, batch.stratum.hands_a_table, batch.number, rounds, settings.log is not None)
                (begun if stored else new).append(job)
        return new + begun

    def _save(self, batch: _Batch, job: Job, score: Score, log: HandLog | None) -> None:
        key = self._key(batch, job.match)
        with StopRequest():
            if log is not None:
                for hand, seated in score.hands:
                    log.write(hand, [self.plan.labels[job.match.entrants[index]] for index in seated])
            if job.rounds.start:
                score = self._store.get(key, batch.number).followed_by(score)
            if self._keeps:
                self._store.put(key, batch.number, score)
            else:
                self.tally.add(batch.stratum, batch.rounds, [score])

    def _add(self, tally: Tally, batch: _Batch) -> None:
        stored = (self._store.get(self._key(batch, match), batch.number) for match in batch.stratum.matches)
        tally.add(batch.stratum, batch.rounds, (score.first(batch.rounds) for score in stored))

    def play(self, dispatcher: Dispatcher, log: HandLog | None, update: Update) -> None:
        plan, settings, done = self.plan, self._settings, 0.0
        ahead, batches = itertools.tee((batch, self._jobs(batch)) for batch in self._batches())
        most = {stratum: settings.most_rounds(plan, stratum) for stratum in plan.strata}
        expected = sum(len(stratum.matches) * max(most[stratum] / stratum.batch_rounds, 1) for stratum in most)
        scores = dispatcher.scores(self._entrants, (job for _, jobs in ahead for job in jobs), expected)
        with contextlib.closing(scores):  # type: ignore[type-var]
            for batch, jobs in batches:
                for count, (job, score) in enumerate(zip(jobs, scores, strict=False), 1):
                    self._save(batch, job, score, log)
                    step = batch.rounds / most[batch.stratum] * count / len(jobs)
                    update(done + step, f"{count:,} of {len(jobs):,} matches, batch {batch.number + 1:,}")
                if self._keeps:
                    with StopRequest():
                        self._add(self.tally, batch)
                done = settings.share_done(self.tally)
                update(done, f"{self.tally.estimate('win_rates').bottom.min():,.0f} hands each")
                if done >= 1:
                    break

    def so_far(self) -> Tally | None:
        """After a stop: the whole batches, or if there are none, the matches that have finished their first."""
        if self.tally.is_ready:
            return self.tally
        firsts = []
        for batch in (next(self._batches_of(stratum)) for stratum in self.plan.strata):
            if finished := [
                match
                for match in batch.stratum.matches
                if self._store.has(self._key(batch, match), 0)[0] >= batch.rounds
            ]:
                firsts.append(batch._replace(stratum=dataclasses.replace(batch.stratum, matches=finished)))
        if not firsts:
            return None
        tally = Tally(self.plan, [batch.stratum for batch in firsts])
        for batch in firsts:
            self._add(tally, batch)
        return tally
