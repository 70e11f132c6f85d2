"""An agent's opinion of each decision that one player made."""

import functools
import os
import warnings
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from omaha_agents import OutsideTraining
from omaha_env import Agent, View
from omaha_env.histories import Record, read_hands
from omaha_env.plumbing import brief, seed_key, whole
from omaha_experiments.attacks.processes import Processes
from omaha_experiments.coaching.advice import OPINION, Effort, Opinion
from omaha_experiments.coaching.policy import blaming, caveats
from omaha_experiments.coaching.values import Mean
from omaha_experiments.entrants import check_can_play, one_agent
from omaha_experiments.progress import Update, progress_bar
from omaha_experiments.workers import MAX_WORKERS

Files = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]
MAX_HANDS = 20_000
_BRISK = Effort(1024, 192, 16)
_CHECKS = (2, 6)  # times the deals, for a move that seems better; the second only if it is still in doubt
_CLEARLY = 1.5  # margins of a 95% interval, since among hundreds of decisions some are that far out by chance
_LEAST_LOSS = 0.01  # big blinds
_MOST_NAMED = 10


class Played(NamedTuple):
    """One decision, which holds only what the player could see."""

    view: View
    move: int
    money: Callable[[int], str] = "{:,}".format


def judge(agent: Agent, seed: int, played: Played) -> dict[str, Any]:
    """The move that looks best is compared with the one made on fresh deals, or luck would make it look better."""
    view, move = played.view, played.move
    seen = np.hstack([np.sort(view.hole[0]), view.board[0], view.stacks[0], view.history[0, :, 2]]).tolist()
    opinion = Opinion(agent, view, _BRISK, seed_key(seed, f"review {seen}"), [move])
    opinion.values.play(opinion.moves, opinion.each(opinion.effort.deals))
    others, gap = [own for own in opinion.moves if own != move], Mean(0.0, 0.0)
    leads = {own: opinion.values.lead(own, move) for own in others}
    best = max(leads, key=lambda own: leads[own].value - leads[own].margin / 2, default=move)
    if best != move and leads[best].value > 0:
        fresh = opinion.fresh_values()
        for times in _CHECKS:
            fresh.play([best, move], opinion.each(times * opinion.effort.deals))
            if not (gap := fresh.lead(best, move)).margin / 2 < gap.value <= _CLEARLY * gap.margin:
                break
        opinion.values.take(fresh)
    mistake = gap.value > max(_CLEARLY * gap.margin, _LEAST_LOSS)
    verdict = {"move": move, "best": best if mistake else move, "loss_bb": gap.value if mistake else 0.0}
    verdict |= {"ci95": gap.bounds if mistake else None, "mistake": mistake}
    return verdict | {"moves": opinion.moves_to_dict(played.money)} | opinion.spot_to_dict()


def _judge_quietly(agent: Agent, seed: int, played: Played) -> tuple[dict[str, Any], list[str]]:
    """In another process, the agent's warnings would be printed raw, and once by each."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", OutsideTraining)
        return judge(agent, seed, played), [str(own.message) for own in caught if own.category is OutsideTraining]


def judge_all(
    label: str, agent: Agent, decisions: list[Played], seed: int, workers: int | None, update: Update, notes: list[str]
) -> list[dict[str, Any]]:
    verdicts = []
    with blaming(label), Processes(workers) as processes:
        processes.check_sendable(agent, notes)
        for verdict, warned in processes.map(functools.partial(_judge_quietly, agent, seed), decisions):
            notes += [note for note in warned if note not in notes]
            verdicts.append(verdict)
            update(len(verdicts) / len(decisions), f"{len(verdicts):,} of {len(decisions):,} decisions")
    return verdicts


def _records(files: Files, most: int, left_out: Counter[str], notes: list[str]) -> list[Record]:
    readers = [read_hands(file) for file in ([files] if isinstance(files, str | os.PathLike) else files)]
    records: list[Record] = []
    for record in (record for reader in readers for record in reader):
        if record.status != "ok":
            left_out["could not be replayed; `omaha replay` says why"] += 1
        elif len(records) == most:
            notes.append(f"It stopped after {most:,} hands; --hands sets their number.")
            break
        else:
            records.append(record)
    return records


def _seats(record: Record, player: str) -> list[int]:
    """Those of the player's whose cards are known."""
    holes = record.start.holes if record.start else []
    return [seat for seat, hole in enumerate(holes) if record.players[seat] == player and min(hole) >= 0]


def _choose_player(records: list[Record], player: str | None) -> str:
    names = Counter(name for record in records for name in set(record.players))
    known = Counter(name for record in records for name in set(record.players) if _seats(record, name))
    listed = ", ".join(brief(name) for name, _ in (known or names).most_common(_MOST_NAMED))
    if player is None:
        heroes = Counter(record.players[record.hero] for record in records if record.hero is not None) or known
        if not heroes:
            raise ValueError("These hands show no player's cards, so there is nothing to review.")
        if len(top := heroes.most_common(2)) > 1 and top[0][1] == top[1][1]:
            raise ValueError(f"Several players' cards are known, so name one with --player: {listed}.")
        return top[0][0]
    alike = [name for name in names if name.casefold() == player.strip().casefold()]
    if player not in names and len(alike) != 1:
        raise ValueError(f"No player is called {brief(player)}. There are: {listed}.")
    if not known[player := player if player in names else alike[0]]:
        raise ValueError(f"These hands never show the cards of {brief(player)}, so there is nothing to review.")
    return player


def _decisions(record: Record, player: str) -> Iterator[Played]:
    seats = _seats(record, player)
    return (Played(view, move, record.money.__call__) for view, move in record.decisions() if view.seat[0] in seats)


def review(
    files: Files,
    player: str | None = None,
    agent: Any = "champion",
    *,
    hands: int = MAX_HANDS,
    seed: int = 0,
    workers: int | None = 1,
    progress: bool = False,
) -> dict[str, Any]:
    """What `omaha review --json` prints for the first `hands` of some histories: see docs/understanding.md."""
    left_out, workers = Counter[str](), workers and whole(workers, "workers", 1, MAX_WORKERS)
    stopped: list[str] = []
    if not (records := _records(files, whole(hands, "hands", 1, MAX_HANDS), left_out, stopped)):
        raise ValueError("No hand of these files could be replayed; `omaha replay` says why.")
    player, (label, coach) = _choose_player(records, player), one_agent(agent)
    left_out["do not show the player's cards"] = sum(not _seats(record, player) for record in records)
    by_hand = [(record, own) for record in records if (own := list(_decisions(record, player)))]
    for rules in dict.fromkeys(own[0].view.rules for _, own in by_hand):
        check_can_play({label: coach}, rules.replace(free_fold=False))
    notes = [OPINION.format(label), *caveats(label, coach), *stopped]
    notes += [f"Left out: {count:,} hand{'s' * (count > 1)} that {why}." for why, count in left_out.items() if count]
    with progress_bar("Reviewing", progress, after=2) as update:
        verdicts = iter(
            judge_all(label, coach, [one for _, own in by_hand for one in own], seed, workers, update, notes)
        )
    reviewed: list[dict[str, Any]] = [
        hand_of(record.id, [next(verdicts) for _ in own]) | {"file": record.file, "line": record.line}
        for record, own in by_hand
    ]
    reviewed.sort(key=lambda hand: -hand["decisions"][0]["loss_bb"])
    return {"player": player, "agent": label, "hands": reviewed, "notes": notes}


def hand_of(name: str, verdicts: list[dict[str, Any]]) -> dict[str, Any]:
    """Its decisions are numbered in order of play, and listed with the costliest first."""
    numbered = [{"number": number} | verdict for number, verdict in enumerate(verdicts, 1)]
    return {"id": name, "decisions": sorted(numbered, key=lambda verdict: -verdict["loss_bb"])}
