"""Random games, deals and moves that favour the awkward: short stacks, odd blinds, antes, caps and ties."""

from omaha_env import CALL, FOLD, CashSession, Freezeout, Rules

STRUCTURES = ("limit", "pot-limit", "no-limit")


def random_blinds(rng):
    big = rng.choice((1, 2, 3, 4, 5, 7, 10, 15, 25, 101))
    return rng.choice((0, big // 2, big // 2, big, rng.randint(0, big))), big


def random_ante(rng, big):
    return rng.choice((0, 0, 1, rng.randint(0, 2 * big)))


def random_fields(rng, structures=STRUCTURES):
    blinds = random_blinds(rng)
    return {
        "betting": rng.choice(structures),
        "split": rng.choice(("hi-lo", "hi-lo", "hi-lo", "high")),
        "seats": rng.choice((2, 2, 3, 3, 3, 4, 4, 5, 6, rng.randint(7, 10))),
        "blinds": blinds,
        "ante": random_ante(rng, blinds[1]),
        "cap": rng.choice((4, 4, 4, 1, 2, 3, 5, None)),
        "free_fold": rng.random() < 0.25,
    }


def random_rules(rng):
    return Rules(**random_fields(rng))


def shrunk(rng, rules):
    """The same rules with any of a later first street, a fixed board and a small deck, down to the smallest."""
    needed = 5 + 4 * rules.seats
    cards = rng.sample(range(52), rng.choice((needed, needed + 1, rng.randint(needed, 52))))
    return rules.replace(
        first_street=rng.choice(("preflop", "flop", "turn", "river")),
        ante=max(rules.ante, 1),
        board=cards[: rng.randint(0, 5)],
        deck=rng.choice((cards, cards, None)),
    )


def random_session_rules(rng, kind):
    fields = random_fields(rng, (*STRUCTURES, "mixed", "mixed"))
    big = fields["blinds"][1]
    if kind == "cash":
        session = CashSession(rng.randint(1, 25))
    else:
        levels = [(rng.randint(1, 6), *random_blinds(rng), random_ante(rng, big)) for _ in range(rng.randint(0, 3))]
        first = (rng.randint(1, 6), *fields["blinds"], fields["ante"])  # so that the stacks leave a decision
        schedule = rng.choice((None, [first, *levels, (1, big, 2 * big, random_ante(rng, big))]))
        session = Freezeout(schedule, sorted(rng.sample(range(1, 99), rng.randint(1, fields["seats"])), reverse=True))
    factor = rng.choice((2, 2, 1, 3))
    stack = fields["ante"] + factor * big + rng.randint(1, rng.choice((6, 12, 60)) * big)
    return Rules(**fields, stack=stack, period=rng.choice((None, None, 1, 3)), limit_factor=factor, session=session)


def random_stacks(rng, rules):
    """A few big blinds, mostly, and close to one another, so that all-ins fall just short of a raise."""
    big, ante = rules.blinds[1], rules.ante
    if rng.random() < 0.25:  # deep seats among some that can only just raise the big blind
        most = big * 7 // 4 + 1 if rules.betting == "limit" else big * 5 // 2
        return [ante + rng.choice((rng.randint(big + 1, most), 6 * big)) for _ in range(rules.seats)]
    base = ante + big * rng.choice((1, 2, 2, 3, 4, 6, 12))
    spans = ((1, ante + big), (1, base), (base, base), (base, base + big), (base, base + big), (base, base + 40 * big))
    return [rng.randint(*rng.choice(spans)) for _ in range(rules.seats)]


def random_deal(rng, seats):
    """Holes and a board. Most come from a deck cut down to a few ranks, where ties are common."""
    needed, style = 5 + 4 * seats, rng.random()
    ranks = [12, *range(12)] if style < 0.35 else rng.sample(range(13), 13)
    kept = 13 if style > 0.7 else min(needed // 4 + rng.randint(1, 3), 13)
    cards = rng.sample([4 * rank + suit for rank in ranks[:kept] for suit in range(4)], needed)
    return [cards[start : start + 4] for start in range(5, needed, 4)], cards[:5]


def random_temper(rng):
    """How often a hand's players fold and raise."""
    return rng.choice((0.0, 0.2, 0.5)), rng.choice((0.15, 0.4, 0.7))


def random_move(rng, legal, temper):
    """One of "fold", "call" or a total."""
    may_fold, _, smallest, largest = legal
    if smallest is not None and rng.random() < temper[1]:
        return rng.choice((smallest, smallest, largest, rng.randint(smallest, largest)))
    return "fold" if may_fold and rng.random() < temper[0] else "call"


def in_chips(move):
    return FOLD if move == "fold" else CALL if move == "call" else move
