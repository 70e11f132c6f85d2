"""The rules of docs/rules.md, written the slow and obvious way, to check the engine. It imports nothing from it."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from itertools import combinations

# Hands. A card is 4 * rank + suit; here the two counts 2 and the ace 14, or 1 in a low.

HIGH_CARD, PAIR, TWO_PAIR, TRIPS, STRAIGHT, FLUSH, FULL_HOUSE, QUADS, STRAIGHT_FLUSH = range(9)
KIND_BY_SHAPE = {
    (2, 1, 1, 1): PAIR,
    (2, 2, 1): TWO_PAIR,
    (3, 1, 1): TRIPS,
    (3, 2): FULL_HOUSE,
    (4, 1): QUADS,
}


@cache
def five_card_high(heights, suited):
    """A tuple that is larger for the better hand."""
    often = Counter(heights)
    order = sorted(often, key=lambda height: (often[height], height), reverse=True)
    if len(order) < 5:
        return (KIND_BY_SHAPE[tuple(often[height] for height in order)], *order)
    if order == [14, 5, 4, 3, 2]:
        order = [5, 4, 3, 2, 1]
    if order[0] - order[4] == 4:
        return (STRAIGHT_FLUSH if suited else STRAIGHT, *order)
    return (FLUSH if suited else HIGH_CARD, *order)


@cache
def best_with(two, board, suited):
    return max(five_card_high(two + three, suited) for three in combinations(board, 3))


def best_of(hole, board, suited):
    hole, board = (tuple(sorted([card // 4 + 2 for card in cards])) for cards in (hole, board))
    return max([best_with(two, board, suited) for two in combinations(hole, 2)])


def best_high(hole, board):
    """The best hand with suits ignored, or the best flush."""
    best = best_of(hole, board, False)
    for suit in range(4):
        on_board = [card for card in board if card % 4 == suit]
        if len(on_board) >= 3 and len(in_hand := [card for card in hole if card % 4 == suit]) >= 2:
            best = max(best, best_of(in_hand, on_board, True))
    return best


def low_heights(cards):
    return {1 if card // 4 == 12 else card // 4 + 2 for card in cards} & {1, 2, 3, 4, 5, 6, 7, 8}


def best_low(hole, board):
    """Five heights from the top down, so smaller is better, or None."""
    threes = list(combinations(low_heights(board), 3))
    fives = [{*two, *three} for two in combinations(low_heights(hole), 2) for three in threes]
    return min((tuple(sorted(five, reverse=True)) for five in fives if len(five) == 5), default=None)


# One hand


@dataclass(frozen=True)
class Stakes:
    betting: str
    split: str
    small_blind: int
    big_blind: int
    ante: int
    cap: int | None
    free_fold: bool
    first_street: int = 0


@dataclass(slots=True)
class Seat:
    number: int
    chips: int
    hole: list
    live: bool
    bet: int = 0
    total: int = 0
    last_matched: int | None = None  # the bet to match just after its last move of this round

    def pay(self, amount):
        paid = min(amount, self.chips)
        self.chips -= paid
        self.total += paid
        return paid


class PlainHand:
    """A seat with no chips is dealt out. `events` names the rarer rules that came into play."""

    def __init__(self, stakes, stacks, button, holes, board):
        self.stakes, self.stacks, self.button, self.full_board = stakes, list(stacks), button, board
        self.seats = [Seat(number, chips, holes[number], chips > 0) for number, chips in enumerate(stacks)]
        self.street, self.actor, self.events = stakes.first_street, None, set()
        self.pots = self.winners = self.show_order = self.payoffs = None
        self.start_round()
        self.pass_turn(after=self.post_forced_bets())
        if self.actor is None:
            self.events.add("no decision at all")

    def left_of(self, number):
        return self.seats[number + 1 :] + self.seats[: number + 1]

    def live(self):
        """Clockwise from the left of the button."""
        return [seat for seat in self.left_of(self.button) if seat.live]

    def board(self):
        return self.full_board[: (0, 3, 4, 5)[self.street]]

    def pot(self):
        return sum([seat.total for seat in self.seats])

    def post_forced_bets(self):
        order = self.live()
        for seat in order:
            if seat.pay(self.stakes.ante) < self.stakes.ante:
                self.events.add("short ante")
        small, big = order[::-1] if len(order) == 2 else order[:2]
        self.big_blind_seat = big.number
        if self.street > 0:
            self.events.add("no blinds")
            return self.button
        small.bet, big.bet = small.pay(self.stakes.small_blind), big.pay(self.stakes.big_blind)
        self.unposted = self.stakes.small_blind + self.stakes.big_blind - small.bet - big.bet
        if self.unposted:
            self.events.add("short blind")
        return big.number

    def start_round(self):
        for seat in self.seats:
            seat.bet, seat.last_matched = 0, None
        self.to_match = self.level = self.stakes.big_blind if self.street == 0 else 0
        self.count_of_bets = 1 if self.street == 0 else 0
        self.full_raise = self.stakes.big_blind
        self.bet_size = self.stakes.big_blind * (2 if self.street >= 2 else 1)
        self.last_raiser, self.last_full_raise = None, 0

    def has_rival_with_chips(self, seat):
        for other in self.seats:  # noqa: SIM110 (any() is a third of a long run's time)
            if other.live and other.chips and other is not seat:
                return True
        return False

    def owed(self, seat):
        if self.has_rival_with_chips(seat):
            return self.to_match - seat.bet
        return max(other.bet for other in self.live()) - seat.bet

    def must_act(self, seat):
        return self.owed(seat) > 0 or (seat.last_matched is None and self.has_rival_with_chips(seat))

    def pass_turn(self, after):
        while len(self.live()) > 1:
            for seat in self.left_of(after):
                if seat.live and seat.chips and self.must_act(seat):
                    self.actor = seat.number
                    return
            if self.street == 3:
                break
            self.street, after = self.street + 1, self.button
            self.start_round()
        self.actor = None
        self.settle()

    def is_open_to(self, seat):
        if seat.last_matched is None:
            return True
        growth = self.to_match - seat.last_matched
        reopened = 2 * growth >= self.bet_size if self.stakes.betting == "limit" else growth >= self.full_raise
        if not reopened:
            self.events.add("betting closed by a short all-in")
        elif self.last_full_raise <= seat.last_matched:
            self.events.add("betting reopened by short all-ins together")
        return reopened

    def is_capped(self):
        capped = (
            self.stakes.betting == "limit" and self.stakes.cap is not None and self.count_of_bets >= self.stakes.cap
        )
        if capped:
            self.events.add("cap reached")
        return capped

    def legal(self):
        """Whether the actor may fold, the cost of a call, and the smallest and largest raise or None twice."""
        seat = self.seats[self.actor]
        cost = min(self.owed(seat), seat.chips)
        may_fold = cost > 0 or self.stakes.free_fold
        if seat.chips <= cost or not self.has_rival_with_chips(seat) or not self.is_open_to(seat) or self.is_capped():
            return may_fold, cost, None, None
        all_in = seat.bet + seat.chips
        smallest, largest = self.to_match + self.full_raise, all_in
        if self.stakes.betting == "limit":
            smallest = largest = self.level + self.bet_size
        elif self.stakes.betting == "pot-limit":
            largest = self.to_match + self.pot() + (self.unposted if self.street == 0 else 0) + cost
            if largest < smallest:
                largest = smallest
                self.events.add("pot under the smallest bet")
        return may_fold, cost, min(smallest, all_in), min(largest, all_in)

    def play(self, move):
        """A legal move: "fold", "call" or a total to raise to."""
        seat = self.seats[self.actor]
        if move == "fold":
            seat.live = False
            if self.owed(seat) <= 0:
                self.events.add("free fold")
        elif move == "call":
            seat.bet += seat.pay(self.owed(seat))
        else:
            seat.bet += seat.pay(move - seat.bet)
            self.note_raise(seat)
        seat.last_matched = self.to_match
        self.pass_turn(after=seat.number)

    def note_raise(self, seat):
        lift = seat.bet - self.to_match
        if self.stakes.betting == "limit":
            if 2 * (seat.bet - self.level) >= self.bet_size:
                self.level, self.count_of_bets = seat.bet, self.count_of_bets + 1
            full = 2 * lift >= self.bet_size
        else:
            full = lift >= self.full_raise
            self.full_raise = max(self.full_raise, lift)
        if full:
            self.last_full_raise = seat.bet
        else:
            self.events.add("short all-in raise")
        self.to_match, self.last_raiser = seat.bet, seat

    def settle(self):
        live = self.live()
        first = self.last_raiser or live[0]
        shown = live[live.index(first) :] + live[: live.index(first)] if len(live) > 1 else []
        self.show_order = [seat.number for seat in shown]
        self.highs = {seat.number: best_high(seat.hole, self.full_board) for seat in shown}
        lows = {seat.number: best_low(seat.hole, self.full_board) for seat in shown if self.stakes.split == "hi-lo"}
        self.lows = {number: low for number, low in lows.items() if low}
        self.return_excess()
        self.pots, self.winners, before = [], [], 0
        for total in sorted({seat.total for seat in live}):
            self.pots.append(sum([min(seat.total, total) - min(seat.total, before) for seat in self.seats]))
            self.winners.append(self.split(self.pots[-1], [seat.number for seat in live if seat.total >= total]))
            before = total
        self.payoffs = [seat.chips - start for seat, start in zip(self.seats, self.stacks, strict=True)]
        if shown:
            self.events.add("showdown")
        if len(self.pots) > 1:
            self.events.add("side pot")

    def return_excess(self):
        *_, second, most = sorted(self.seats, key=lambda seat: seat.total)
        most.chips += most.total - second.total
        most.total = second.total

    def split(self, pot, contestants):
        """Pay one pot. Returns its high winners and its low winners."""
        if not self.show_order:
            self.share(pot, contestants)
            return contestants, []
        top = max(self.highs[number] for number in contestants)
        high_winners = [number for number in contestants if self.highs[number] == top]
        with_low = [number for number in contestants if number in self.lows]
        if not with_low:
            if self.lows and len(contestants) > 1:
                self.events.add("side pot without the main pot's low")
            self.share(pot, high_winners)
            return high_winners, []
        bottom = min(self.lows[number] for number in with_low)
        low_winners = [number for number in with_low if self.lows[number] == bottom]
        self.events.add("odd chip between high and low" if pot % 2 else "even split between high and low")
        self.share(pot // 2, low_winners)
        self.share(pot - pot // 2, high_winners)
        return high_winners, low_winners

    def share(self, chips, winners):
        each, left_over = divmod(chips, len(winners))
        for place, number in enumerate(winners):
            self.seats[number].chips += each + (place < left_over)
        if len(winners) > 1:
            self.events.add("tie in a side pot" if len(self.pots) > 1 else "tie in the main pot")
        if left_over:
            self.events.add("odd chip in a tie")


# Many hands


class PlainSession:
    """A cash session of `hands` hands, or with `prizes` a freezeout.

    `schedule` lists (hands, small blind, big blind, ante). `period` and `factor` are for the mixed game.
    """

    def __init__(self, stakes, schedule, seats, stack, button, *, hands=None, prizes=None, period=None, factor=2):
        self.stakes, self.schedule, self.stack, self.button = stakes, schedule, stack, button
        self.hands, self.prizes, self.period, self.factor = hands, prizes, period, factor
        self.stacks, self.bought = [stack] * seats, [stack] * seats
        self.played, self.structure, self.left_in_period = 0, "pot-limit", 0
        self.places, self.winnings, self.events = {}, {}, set()

    def with_chips(self):
        return [number for number, chips in enumerate(self.stacks) if chips]

    def over(self):
        return len(self.with_chips()) == 1 if self.prizes else self.played == self.hands

    def level(self):
        hands = self.played
        for length, *forced_bets in self.schedule:
            if hands < length:
                return forced_bets
            hands -= length
        return self.schedule[-1][1:]

    def next_stakes(self):
        small, big, ante = self.level()
        if self.stakes.betting != "mixed":
            return replace(self.stakes, small_blind=small, big_blind=big, ante=ante)
        if self.left_in_period == 0:
            self.structure = "limit" if self.structure == "pot-limit" else "pot-limit"
            self.left_in_period = self.period or len(self.with_chips())
            self.events.add("period of the mixed game")
        self.left_in_period -= 1
        factor = self.factor if self.structure == "limit" else 1
        return replace(
            self.stakes, betting=self.structure, small_blind=small * factor, big_blind=big * factor, ante=ante
        )

    def deal(self, holes, board):
        for number, chips in enumerate(self.stacks):
            if chips == 0 and not self.prizes:
                self.stacks[number] = self.stack
                self.bought[number] += self.stack
                self.events.add("rebuy")
        return PlainHand(self.next_stakes(), self.stacks, self.button, holes, board)

    def finish(self, hand):
        self.stacks = [seat.chips for seat in hand.seats]
        self.played += 1
        if self.prizes:
            self.give_places(hand)
        following = [seat.number for seat in hand.left_of(self.button) if seat.chips or not self.prizes]
        self.button = following[0]
        if len(following) == 2 and hand.big_blind_seat in following:
            self.button = hand.big_blind_seat
            if self.button != following[0]:
                self.events.add("big blind takes the button out of turn")

    def give_places(self, hand):
        left = self.with_chips()
        out = [number for number, began in enumerate(hand.stacks) if began and number not in left]
        ranking = sorted((hand.stacks[number] for number in out), reverse=True)
        for number in out:
            self.place(number, [len(left) + 1 + i for i, began in enumerate(ranking) if began == hand.stacks[number]])
        if len(left) == 1:
            self.place(left[0], [1])
        if len(out) > 1:
            self.events.add("seats out together" if len(set(ranking)) > 1 else "seats out together with equal stacks")

    def place(self, number, places):
        self.places[number] = sum(places) / len(places)
        self.winnings[number] = sum(self.prizes[at - 1] for at in places if at <= len(self.prizes)) / len(places)

    def results(self):
        """Chips by seat, net of what it bought. In a freezeout the prizes share out all the chips."""
        if not self.prizes:
            return [chips - bought for chips, bought in zip(self.stacks, self.bought, strict=True)]
        pool = sum(self.bought) / sum(self.prizes)
        return [
            (self.winnings[number] * pool if number in self.winnings else chips) - self.stack
            for number, chips in enumerate(self.stacks)
        ]
