"""Random hands, the same hands as PokerStars would write them, and ways to read text back."""

import random
import tempfile
from pathlib import Path

from omaha_env import CALL, FOLD, Hand, Rules, format_cards
from omaha_env.histories import read_hands

SAMPLES = Path(__file__).parent / "samples"
NAMES = ["Ann", "Ann: calls", "An", "x: folds", "Bo (1 in chips)", 'Cy said, "', "Ðörte €", "[2]", "Seat 1", "a\\b"]


def sample(name):
    return (SAMPLES / name).read_text("utf-8")


def read_text(text, encoding="utf-8"):
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "hands")
        path.write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return list(read_hands(path))


def read_one(text, *changes):
    """The one hand of a text, after replacing each (old, new)."""
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    (record,) = read_text(text)
    return record


def play_out(hand, rng):
    while not hand.over:
        legal, draw = hand.legal, rng.random()
        if draw < 0.15 and legal.fold:
            hand.fold()
        elif draw > 0.65 and legal.min_raise is not None:
            hand.raise_to(rng.choice([legal.min_raise, legal.max_raise, rng.randint(legal.min_raise, legal.max_raise)]))
        else:
            hand.call()
    return hand


def random_hands(count, seed, **fixed):
    """Finished hands of every game, with short stacks, odd blinds and antes."""
    rng = random.Random(seed)
    for _ in range(count):
        big_blind = rng.choice([2, 3, 10, 15])
        fields = {
            "betting": rng.choice(["limit", "pot-limit", "no-limit", "mixed"]),
            "split": rng.choice(["hi-lo", "high"]),
            "seats": rng.choice([2, 2, 3, 4, 6, 10]),
            "blinds": (rng.randint(0, big_blind), big_blind),
            "ante": rng.choice([0, 0, 1, 4]),
            "cap": rng.choice([4, 1, 7, None]),
            "free_fold": rng.random() < 0.3,
            "stack": big_blind * rng.choice([2, 10, 100]),
            "min_stack": 1,
        }
        yield play_out(Hand(Rules(**fields | fixed), seed=rng.getrandbits(32)), rng)


def essentials(hand):
    """What must survive being written and read."""
    stakes = (hand.betting, hand.rules.split, hand.blinds, hand.ante, hand.button, hand.starting_stacks)
    return (*stakes, hand.holes, hand.board, hand.history, hand.awards, hand.show_order, hand.payoffs)


def as_pokerstars(hand, number):
    """A finished hand with a cap of 4, as a tournament's text without rake."""
    seats, (small, big), stacks = hand.rules.seats, hand.blinds, hand.starting_stacks
    game = "Omaha Hi/Lo" if hand.rules.split == "hi-lo" else "Omaha"
    stakes = f"{big}/{2 * big}" if hand.betting == "limit" else f"{small}/{big}"
    lines = [
        f"PokerStars Hand #{number}: Tournament #7, $1.00+$0.10 USD {game} {hand.betting.replace('-', ' ').title()}"
        f" - Level II ({stakes}) - 2024/02/03 4:05:06 ET",
        f"Table '7 1' 10-max Seat #{hand.button + 1} is the button",
        *(f"Seat {seat + 1}: {NAMES[seat]} ({stack} in chips)" for seat, stack in enumerate(stacks)),
    ]
    bets = [0] * seats

    def pay(seat, chips, words):
        stacks[seat] -= chips
        lines.append(f"{NAMES[seat]}: {words}" + (" and is all-in" if chips and not stacks[seat] else ""))

    first = hand.button + (seats > 2)
    posts = [(seat, "the ante", hand.ante) for seat in range(seats)]
    for seat, kind, due in [*posts, (first % seats, "small blind", small), ((first + 1) % seats, "big blind", big)]:
        if chips := min(due, stacks[seat]):
            bets[seat] = chips * (kind != "the ante")
            pay(seat, chips, f"posts {kind} {chips}")
    for street, title in enumerate(["HOLE CARDS", "FLOP", "TURN", "RIVER"][: hand.street + 1]):
        old, new = hand.board[: street + 1] * (street > 1), hand.board[(street + 1) * (street > 1) : street + 2]
        lines.append(
            f"*** {title} ***" + "".join(f" [{format_cards(cards)}]" for cards in (old, new) if street and cards)
        )
        for _, seat, move, chips in (entry for entry in hand.history if entry.street == street):
            raising = f"raises {move - max(bets)} to {move}" if any(bets) else f"bets {move}"
            pay(seat, chips, {FOLD: "folds", CALL: f"calls {chips}" if chips else "checks"}.get(move, raising))
            bets[seat] += chips
        bets = [0] * seats
    for seat, won in enumerate(hand.winnings):
        if back := hand.stacks[seat] - won - stacks[seat]:
            lines.append(f"Uncalled bet ({back}) returned to {NAMES[seat]}")
    lines += [f"{NAMES[seat]}: shows [{format_cards(hand.holes[seat])}] (HI: a hand)" for seat in hand.show_order]
    lines += [f"{NAMES[seat]} collected {won} from pot" for seat, won in enumerate(hand.winnings) if won]
    lines += ["*** SUMMARY ***", f"Total pot {sum(hand.pots)} | Rake 0"]
    lines += [f"Seat {seat + 1}: {NAMES[seat]} collected ({won})" for seat, won in enumerate(hand.winnings)]
    return "\n".join(lines) + "\n\n\n"


def pokerstars_hands(count, seed):
    """Hands whose blinds PokerStars text can express: a small blind, and no ante that swallows one."""
    hands = random_hands(count, seed, cap=4, blinds=(5, 10), min_stack=5, stack=200)
    return ((hand, as_pokerstars(hand, number)) for number, hand in enumerate(hands, 1))
