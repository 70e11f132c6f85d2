"""Reads one hand of PokerStars text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from omaha_env.engine.state import CALL, FOLD, NO_CARD
from omaha_env.game.posts import Posts
from omaha_env.game.rules import Rules
from omaha_env.histories.transcript import (
    Action,
    Mismatch,
    Money,
    Skip,
    Transcript,
    check_player_count,
    read_cards,
)
from omaha_env.plumbing import brief

MAX_LINE = 1_000  # real lines are under 200 characters, and this keeps every pattern below quick

_SYMBOL = r"[$€£₹¥]"
_AMOUNT = rf"{_SYMBOL}?[0-9](?:[0-9,.]{{0,24}}[0-9])?"
_ALL_IN = r"(?P<all_in> and is all-in| and has reached the cap)?"

HEADER = re.compile(r"Poker ?Stars (?:[A-Za-z]{1,12} ){0,3}(?:Hand|Game) #(\w{1,40}):")
TABLE = re.compile(r"Table '.{0,200} Seat #([0-9]{1,2}) is the button")
_GAME = re.compile(r"(5 Card |6 Card )?Omaha( Hi/Lo)? (Pot Limit|No Limit|Limit)\b")
_OTHER_GAME = re.compile(r"Hold'em|Courchevel|Stud|Razz|Draw|Badugi|Fusion")
_STAKES = re.compile(rf"(?:\(|, )({_AMOUNT})/({_AMOUNT})(?: - ({_AMOUNT}) Cap)?")
_SEAT = re.compile(rf"Seat ([0-9]{{1,2}}): (.+) \(({_AMOUNT}) in chips(?:, [^()]{{1,60}})?\)(.*)")
_POST = re.compile(rf" ?: posts (?P<kind>[a-z& ]{{1,30}}) (?P<amount>{_AMOUNT}){_ALL_IN}")
_MOVE = re.compile(
    rf" ?: (?:(?P<folds>folds)(?: \[(?P<cards>[^\]]*)\])?|checks|(?P<verb>calls|bets|raises (?P<by>{_AMOUNT}) to) "
    rf"(?P<amount>{_AMOUNT})){_ALL_IN}"
)
_SHOWS = re.compile(r" ?: shows \[([^\]]*)\](?: \(.*\))?")
_COLLECTED = re.compile(rf"  ?collected ({_AMOUNT}) from (?:main |side )?pot(?:-[0-9]+)?")
_CASHED_OUT = re.compile(r"  ?cashed out the hand.*")
_AWAY = re.compile(r": (?:is sitting out|sits out)| will be allowed to play after the button")
_LOOKS_PLAYED = re.compile(r": (?:folds|checks|calls|bets|raises|posts|shows)\b| collected \S+ from ")
_CHAT_OR_NOTICE = re.compile(
    r'(?:"|the table|at seat #[0-9]+|connected|timed out|has returned|sitting out|sits out|after the button)$'
)
_DEALT = re.compile(r"Dealt to (.+) \[([^\]]*)\]")
_UNCALLED = re.compile(rf"Uncalled bet \(({_AMOUNT})\) returned to (.+)")
_STREET = re.compile(r"\*\*\* (FLOP|TURN|RIVER) \*\*\* \[([^\]]*)\](?: \[([^\]]*)\])?")
_RUN_TWICE = re.compile(r"\*\*\* (?:FIRST|SECOND) (?:FLOP|TURN|RIVER|SHOW ?DOWN) \*\*\*.*|Hand was run twice")
_TOTAL = re.compile(rf"Total pot ({_AMOUNT})(.*?)\| Rake ({_AMOUNT})")
_BOARD = re.compile(r"Board \[([^\]]*)\]")
_SUMMARY_SEAT = re.compile(r"Seat ([0-9]{1,2}): (.*)")
_SUMMARY_CARDS = re.compile(r" (?:showed|mucked) \[([^\]]*)\]")
_SUMMARY_WON = re.compile(rf" (?:won|collected) \(({_AMOUNT})\)")
_NUMBER = re.compile(rf"{_SYMBOL}?([0-9]{{1,3}}(?:,[0-9]{{3}})+|[0-9]+)(?:\.([0-9]{{1,2}}))?")
_STRUCTURES = {"Limit": "limit", "Pot Limit": "pot-limit", "No Limit": "no-limit"}
_BOARD_SIZES = {"FLOP": 3, "TURN": 4, "RIVER": 5}


class _Seat(NamedTuple):
    number: int
    name: str
    stack: str
    remark: str


def transcribe(lines: list[str]) -> Transcript:
    """`lines` are stripped, and none is empty."""
    if not HEADER.match(lines[0]):
        raise Skip("cut off or damaged: the hand has no PokerStars header")
    if max(map(len, lines)) > MAX_LINE:
        raise Skip(f"a line is longer than the limit of {MAX_LINE:,} characters")
    game = _game(lines[0])
    if "Hand cancelled" in lines:
        raise Skip("the hand was cancelled")
    if any(_RUN_TWICE.fullmatch(line) for line in lines):
        raise Skip("the hand was run twice")
    if "*** SUMMARY ***" not in lines:
        raise Skip("cut off: the hand has no summary")
    end = lines.index("*** SUMMARY ***")
    if "*** HOLE CARDS ***" not in lines[:end]:
        raise Skip("damaged: no hole cards are dealt")
    deal = lines.index("*** HOLE CARDS ***")
    reader = _Reader(game, lines[:deal], lines[deal + 1 : end])
    reader.read_summary(lines[end + 1 :])
    return reader.transcript


def _game(header: str) -> re.Match[str]:
    games = list(_GAME.finditer(header))  # the last, since a home game's club comes first and may be called anything
    if not games:
        other = _OTHER_GAME.search(header)
        raise Skip(f"the game is {other[0].lower()}, not Omaha" if other else "the header names no game of Omaha")
    game = games[-1]
    if game[1]:
        raise Skip(f"the game has {'five' if game[1][0] == '5' else 'six'} hole cards, and ours has four")
    if "Post-Flop" in header[game.end() :]:
        raise Skip("the game changes its betting structure during the hand")
    return game


class _Reader:
    def __init__(self, game: re.Match[str], opening: list[str], play: list[str]) -> None:
        stakes = _STAKES.search(opening[0], game.end())
        table = TABLE.fullmatch(opening[1]) if len(opening) > 1 else None
        if not stakes or not table:
            raise Skip(f"damaged: the hand does not give its {'button' if stakes else 'stakes'}")
        listed = [_SEAT.fullmatch(line) for line in opening[2:]]
        seats = [_Seat(int(seat[1]), seat[2].strip(), seat[3], seat[4]) for seat in listed if seat]
        check_player_count(len(seats))
        if len({seat.name for seat in seats}) < len(seats) or len({seat.number for seat in seats}) < len(seats):
            raise Skip("damaged: two seats have the same name or number")
        symbol = seats[0].stack.rstrip("0123456789,.")
        cents = symbol or any("." in amount for amount in (stakes[1], *(seat.stack for seat in seats)))
        self.money = Money(2 if cents else 0, symbol)
        self.names = sorted((seat.name for seat in seats), key=len, reverse=True)
        before_deal = [line for line, seat in zip(opening[2:], listed, strict=True) if not seat]
        seats = self._dealt_in(sorted(seats), before_deal + play)
        check_player_count(len(seats))
        self.seats = {seat.name: index for index, seat in enumerate(seats)}
        self.cashed_out: set[int] = set()
        self.collected = [0] * len(seats)
        self.transcript = self._set_table(game, stakes, int(table[1]), seats, before_deal)
        for line in play:
            self._read_play(line)

    def chips(self, text: str) -> int:
        number = _NUMBER.fullmatch(text)
        if not number or (number[2] and not self.money.places and int(number[2])):
            raise Skip(f"damaged: {brief(text)} is not an amount at this table")
        units = int(number[1].replace(",", ""))
        return 100 * units + int((number[2] or "").ljust(2, "0")) if self.money.places else units

    def _by_player(self, line: str, pattern: re.Pattern[str]) -> tuple[str, re.Match[str]] | None:
        """Who a line is about, if all that follows the name fits. No name or chat can pass for an action that way."""
        for name in self.names:
            if line.startswith(name) and (found := pattern.fullmatch(line, len(name))):
                return name, found
        return None

    def _all(self, lines: list[str], pattern: re.Pattern[str]) -> Iterator[tuple[str, re.Match[str]]]:
        return (said for line in lines if (said := self._by_player(line, pattern)))

    def _seat(self, name: str) -> int:
        if name not in self.seats:
            raise Mismatch(f"{name} takes part without being dealt in")
        return self.seats[name]

    def _dealt_in(self, seats: list[_Seat], lines: list[str]) -> list[_Seat]:
        """A player who sits out is dealt in at a tournament, and so posts or folds, but not at a cash table."""
        playing = {name for pattern in (_POST, _MOVE) for name, _ in self._all(lines, pattern)}
        if len(playing) == len(seats):
            return seats
        away = {name for name, _ in self._all(lines, _AWAY)}
        away |= {seat.name for seat in seats if seat.remark or not self.chips(seat.stack)}
        return [seat for seat in seats if seat.name in playing or seat.name not in away]

    def _set_table(
        self, game: re.Match[str], stakes: re.Match[str], button: int, seats: list[_Seat], lines: list[str]
    ) -> Transcript:
        betting, stacks = _STRUCTURES[game[3]], [self.chips(seat.stack) for seat in seats]
        if stakes[3]:  # nobody can lose more than the cap, which is to be all-in at it
            stacks = [min(stack, self.chips(stakes[3])) for stack in stacks]
        posted = []
        for line in lines:
            if said := self._by_player(line, _POST):
                posted.append((self._seat(said[0]), said[1]["kind"], self.chips(said[1]["amount"])))
            else:
                _pass_over(line)
        small_blind, big_blind = self.chips(stakes[1]), self.chips(stakes[2])
        if betting == "limit":
            small_blind, big_blind = _limit_blinds(small_blind, big_blind, posted)
        posts = _posts(posted, len(seats), big_blind)
        transcript = Transcript(
            rules=Rules(
                betting, "hi-lo" if game[2] else "high", len(seats), (small_blind, big_blind), max(posts.antes)
            ),
            players=[seat.name for seat in seats],
            seat_numbers=[seat.number for seat in seats],
            stacks=stacks,
            button=_button([seat.number for seat in seats], button, posts.big_blind_seat),
            posts=posts,
            money=self.money,
            cards=[[] for _ in seats],
            ended=True,
        )
        _check_posts(transcript)
        return transcript

    def _read_play(self, line: str) -> None:
        transcript = self.transcript
        if said := self._by_player(line, _MOVE):
            self._read_move(self._seat(said[0]), said[1])
        elif street := _STREET.fullmatch(line):
            cards = read_cards(street[2] + (street[3] or ""))
            if len(cards) != _BOARD_SIZES[street[1]] or NO_CARD in cards:
                raise Skip(f"damaged: {brief(line)} has the wrong number of cards")
            if cards[: len(transcript.board)] != transcript.board:
                raise Mismatch(f"the {street[1].lower()} changes the cards that were on the board")
            transcript.board = cards
        elif said := self._by_player(line, _SHOWS):
            if said[0] in self.seats:
                transcript.reveal(self.seats[said[0]], read_cards(said[1][1]))
        elif said := self._by_player(line, _COLLECTED):
            self.collected[self._seat(said[0])] += self.chips(said[1][1])
        elif said := self._by_player(line, _CASHED_OUT):
            self.cashed_out.add(self._seat(said[0]))
        elif (dealt := _DEALT.fullmatch(line)) and dealt[1].strip() in self.seats:
            transcript.reveal(self.seats[dealt[1].strip()], read_cards(dealt[2]))
            transcript.dealt_face_up |= {seat for seat, cards in enumerate(transcript.cards) if cards}
        elif uncalled := _UNCALLED.fullmatch(line):
            returned, seat = transcript.outcome.returned, self._seat(uncalled[2].strip())
            returned[seat] = returned.get(seat, 0) + self.chips(uncalled[1])
        elif line.endswith(": mucks hand") and (name := line.removesuffix(": mucks hand").strip()) in self.seats:
            transcript.mucked.add(self.seats[name])
        else:
            _pass_over(line)

    def _read_move(self, seat: int, said: re.Match[str]) -> None:
        amount = self.chips(said["amount"]) if said["amount"] else 0
        if said["folds"]:
            self.transcript.reveal(seat, read_cards(said["cards"] or ""))
            move, pays, raises_by = FOLD, None, None
        elif said["verb"] in (None, "calls"):
            move, pays, raises_by = CALL, amount, None
        else:
            move, pays, raises_by = amount, None, self.chips(said["by"]) if said["by"] else amount
        street = max(len(self.transcript.board) - 2, 0)
        self.transcript.actions.append(Action(street, seat, move, pays, raises_by, bool(said["all_in"])))

    def read_summary(self, lines: list[str]) -> None:
        transcript, outcome = self.transcript, self.transcript.outcome
        total = _TOTAL.match(lines[0]) if lines else None
        if not total:
            raise Skip("cut off or damaged: the summary gives no total pot and rake")
        outcome.total_pot, outcome.rake = self.chips(total[1]), self.chips(total[3])
        outcome.pots_after_rake = [self.chips(pot) for pot in re.findall(rf"pot(?:-[0-9]+)? ({_AMOUNT})", total[2])]
        seats = {number: seat for seat, number in enumerate(transcript.seat_numbers)}
        for line in lines[1:]:
            if (board := _BOARD.fullmatch(line)) and read_cards(board[1]) != transcript.board:
                raise Mismatch("the summary shows another board than was dealt")
            if (entry := _SUMMARY_SEAT.fullmatch(line)) and int(entry[1]) in seats:
                seat = seats[int(entry[1])]
                self._read_summary_seat(seat, entry[2].strip().removeprefix(transcript.players[seat]))
        # What a player who cashed out would have won goes to the house, and is only in the summary.
        for seat in self.cashed_out:
            self.collected[seat] = outcome.summarised.get(seat, self.collected[seat])
        cash_outs = sum(line.startswith("Seat ") and line.endswith("cashed out)") for line in lines)
        may_be_cut = len(lines) == 1 or cash_outs < len(self.cashed_out)
        if may_be_cut and sum(self.collected) + outcome.rake != outcome.total_pot:
            raise Skip("cut off or damaged in the summary")
        outcome.collected = list(self.collected)
        if self.cashed_out:
            names = " and ".join(transcript.players[seat] for seat in sorted(self.cashed_out))
            transcript.note = f"{names} cashed out, so the pot is checked as it was won, not as it was paid"

    def _read_summary_seat(self, seat: int, text: str) -> None:
        if cards := _SUMMARY_CARDS.search(text):
            self.transcript.reveal(seat, read_cards(cards[1]))
        if won := _SUMMARY_WON.findall(text):
            self.transcript.outcome.summarised[seat] = sum(map(self.chips, won))


def _pass_over(line: str) -> None:
    """Chat and notices do not matter, but dropping a line that moves chips would."""
    if _LOOKS_PLAYED.search(line) and not _CHAT_OR_NOTICE.search(line) and ' said, "' not in line:
        raise Skip(f"damaged: {brief(line)} is not a move by a seated player")


def _limit_blinds(small_bet: int, big_bet: int, posted: list[tuple[int, str, int]]) -> tuple[int, int]:
    """A limit game is named by its bets, so the small blind is known only from its post."""
    if big_bet != 2 * small_bet:
        raise Skip("the big bet is not twice the small bet")
    smalls = [chips for _, kind, chips in posted if kind == "small blind"]
    return min(max(smalls, default=small_bet // 2), small_bet), small_bet


def _posts(posted: list[tuple[int, str, int]], count: int, big_blind: int) -> Posts:
    antes, blinds, dead = [0] * count, [0] * count, [0] * count
    small_seat = big_seat = None
    for seat, kind, chips in posted:
        if kind == "the ante":
            antes[seat] += chips
        elif kind == "small blind" and small_seat is None and big_seat is None:
            small_seat, blinds[seat] = seat, chips
        elif kind == "small blind":  # owed by a player who comes back
            dead[seat] += chips
        elif kind == "big blind":
            big_seat = seat if big_seat is None else big_seat
            blinds[seat] += chips
        elif kind == "small & big blinds":
            blinds[seat] += min(chips, big_blind)
            dead[seat] += max(chips - big_blind, 0)
        else:
            raise Skip(f"a player posts {brief(kind)}, which our rules do not have")
    if big_seat is None:
        big_seat = _all_in_from_the_ante(antes, small_seat)
    if antes[big_seat] == sum(antes):  # one ante for the whole table
        dead[big_seat], antes[big_seat] = dead[big_seat] + antes[big_seat], 0
    return Posts(antes, blinds, dead, small_seat, big_seat)


def _all_in_from_the_ante(antes: list[int], small_seat: int | None) -> int:
    """The big blind's seat, when the ante left it nothing to post."""
    if small_seat is None or not any(antes):
        raise Skip("nobody posts a big blind")
    return (small_seat + 1) % len(antes)


def _check_posts(transcript: Transcript) -> None:
    """The engine would cut a post down to the stack, so one that is too large or too small is caught here."""
    posts, money = transcript.posts, transcript.money
    small_blind, big_blind = transcript.rules.blinds
    for seat, (name, stack) in enumerate(zip(transcript.players, transcript.stacks, strict=True)):
        blind, total = posts.blinds[seat], posts.antes[seat] + posts.blinds[seat] + posts.dead[seat]
        due = small_blind if seat == posts.small_blind_seat else big_blind
        if total > stack:
            raise Mismatch(f"{name} posts {money(total)} with only {money(stack)}")
        if blind > due or (blind < due and total < stack and (blind or seat == posts.big_blind_seat)):
            raise Mismatch(f"{name} posts a blind of {money(blind)}, but it is {money(due)}")


def _button(numbers: list[int], button: int, big_blind_seat: int) -> int:
    """A dead button counts as that of the last player before it, which gives the same order of play."""
    if len(numbers) == 2 and button not in numbers:
        return 1 - big_blind_seat
    return (sum(number <= button for number in numbers) - 1) % len(numbers)
