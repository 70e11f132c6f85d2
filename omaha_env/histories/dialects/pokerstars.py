"""Reads one hand of PokerStars text."""

import functools
import re
from collections.abc import Iterator
from typing import NamedTuple

from omaha_env.engine.state import CALL, FOLD, NO_CARD
from omaha_env.histories.dialects.pokerstars_posts import button_seat, check_posts, limit_blinds, posts_of, total_posted
from omaha_env.histories.transcript import (
    Action,
    Mismatch,
    Money,
    Skip,
    Transcript,
    check_player_count,
    excusing,
    read_cards,
    recorded_rules,
)
from omaha_env.plumbing import brief

MAX_LINE = 1_000  # real lines are under 200 characters, and this keeps every pattern below quick

_SYMBOL = r"(?:[A-Z]{0,3}[$€£₹¥₽₩₺₴₱₦₪฿] ?|Rs\.? ?|(?:CHF|INR|kr\.?) ?)"
_DIGITS, _UNIT = r"[0-9](?:[0-9,.]{0,24}[0-9])?", r"(?: ?[€₽]| kr\b)"
_AMOUNT = rf"{_SYMBOL}?{_DIGITS}{_UNIT}?"
_ALL_IN = rf"(?P<all_in>,? and is all[- ]?in| and has reached the (?:(?P<cap>{_AMOUNT}) )?cap)?"
_COLON = r" ?:? +"  # after a name


def _pattern(text: str) -> re.Pattern[str]:
    return re.compile(text, re.IGNORECASE)


HEADER = _pattern(r"Poker ?Stars (?:[A-Za-z]{1,12} ){0,3}(?:Hand|Game) #(\w{1,40}):")
TABLE = _pattern(r"Table '.{0,200} Seat #([0-9]{1,2}) is the button")
_STRUCTURE, _HI_LO = r"(?:Pot|No|Fixed)[ -]Limit|Limit", r"Hi?(?:gh)? ?[/-]? ?Lo?w?\b|(?:8|Eight)\b(?: or Better)?"
_GAME = _pattern(
    rf"(?:(?P<before>{_STRUCTURE}) )?(?P<cards>[56] Card )?Omaha(?P<hi_lo>[ (/-]{{0,3}}(?:{_HI_LO})\)?)?"
    rf"(?: Hi(?:gh)?\b)?(?(before)| (?P<after>{_STRUCTURE})\b)"
)
_USUAL_IN_HEADER = _pattern(r"\b(?:Level|Round) #?\w+|\bMatch\b|\bCap\b|[ (),-]")
_MAY_BE_SPLIT = _pattern(r"h.{0,6}l|\blow?\b|\b8\b|eight|split")
_OTHER_GAME = _pattern(r"Hold'em|Courchevel|Stud|Razz|Draw|Badugi|Fusion")
_STAKES = _pattern(rf"(?:\(|, )({_AMOUNT}) ?/ ?({_AMOUNT})(?: - ({_AMOUNT}) Cap)?")
_SEAT = _pattern(rf"Seat ([0-9]{{1,2}}): (.+) \(({_AMOUNT})(?: in chips(?:, [^()]{{1,60}})?\)|\)$)(.*)")
_POST = _pattern(rf"{_COLON}posts (?:the )?(?P<kind>[a-z& ]{{1,30}}?) (?:of )?(?P<amount>{_AMOUNT}){_ALL_IN}")
_MOVE = _pattern(
    rf"{_COLON}(?:(?P<folds>folds)(?: \[(?P<cards>[^\]]*)\])?|checks|(?:(?P<calls>calls)|(?P<bets>bets)|"
    rf"raises (?:(?P<by>{_AMOUNT}) )?to) (?P<amount>{_AMOUNT})){_ALL_IN}"
)
_SHOWS = _pattern(rf"{_COLON}shows \[([^\]]*)\](?: \(.*\))?")
_MUCKS = _pattern(rf"{_COLON}mucks(?: hand)?")
_COLLECTED = _pattern(rf"{_COLON}collected ({_AMOUNT}) from (?:the )?(?:main |side )?pot(?:[- ][0-9]+)?")
_CASHED_OUT = _pattern(r"  ?cashed out the hand.*")
_AWAY = _pattern(r": (?:is sitting out|sits out)| will be allowed to play after the button")
_LOOKS_PLAYED = _pattern(
    r": (?:folds|checks|calls|bets|raises|posts|shows)\b| collected \S+ from "
    r"|^\*\*\* .* \*\*\*|^Seat [0-9]+: |^Uncalled"
)
_ACTS = _pattern(r"[: ](?:folds|checks|calls|bets|raises|posts|shows|collected)\b")
_CHAT_OR_NOTICE = _pattern(
    r'(?:"|the table|at seat #[0-9]+|connected|timed out|has returned|sitting out|sits out|after the button|show hand'
    r'|failing to post)$| said, "|^\*\*\* SHOW ?DOWN \*\*\*$|^No low hand|^Dealt to [^\[]*$'
    r"| (?:finished|wins) the tournament| for (?:eliminating|splitting)| (?:re-buys|takes the add-on) and receives "
)
_DEALT = _pattern(r"Dealt to (.+) \[([^\]]*)\]")
_UNCALLED = _pattern(rf"Uncalled bet (?:of )?\(?({_AMOUNT})\)? returned to (.+)")
_STREET = _pattern(r"\*\*\* (FLOP|TURN|RIVER) \*\*\*((?: ?\[[^\]]*\]){1,5})")
_RUN_TWICE = _pattern(r"\*\*\* (?:FIRST|SECOND) (?:FLOP|TURN|RIVER|SHOW ?DOWN) \*\*\*.*|Hand was run twice")
_TOTAL = _pattern(rf"Total pot:? ({_AMOUNT})(.*?)\| ?Rake:? ({_AMOUNT})")
_POT = _pattern(rf"pot(?:-[0-9]+)? ({_AMOUNT})")
_BOARD = _pattern(r"Board:? \[([^\]]*)\]")
_SUMMARY_SEAT = _pattern(r"Seat ([0-9]{1,2}): (.*)")
_SUMMARY_CARDS = _pattern(r" (?:showed|mucked) \[([^\]]*)\]")
_SUMMARY_WON = _pattern(rf" (?:won|collected) \(({_AMOUNT})\)")
# Digits are grouped in threes, or as in India; a comma before just one or two is a decimal point.
_NUMBER = _pattern(
    rf"(?P<symbol>{_SYMBOL})?(?P<units>[0-9]{{1,3}}(?:,[0-9]{{2,3}})*,[0-9]{{3}}|[0-9]+)"
    rf"(?:[.,](?P<cents>[0-9]{{1,2}}))?(?P<unit>{_UNIT})?"
)
_STRUCTURES = {"l": "limit", "f": "limit", "p": "pot-limit", "n": "no-limit"}  # by the first letter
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
    game = _game(" ".join(lines[0].replace("_", " ").split()))
    marks = [line.upper() for line in lines]
    if "HAND CANCELLED" in marks:
        raise Skip("the hand was cancelled")
    if any(_RUN_TWICE.fullmatch(mark) for mark in marks if mark.startswith(("*** FIRST", "*** SECOND", "HAND"))):
        raise Skip("the hand was run twice")
    if "*** SUMMARY ***" not in marks:
        raise Skip("cut off: the hand has no summary")
    end = marks.index("*** SUMMARY ***")
    if "*** HOLE CARDS ***" not in marks[:end]:
        raise Skip("damaged: no hole cards are dealt")
    deal = marks.index("*** HOLE CARDS ***")
    unread: list[str] = []
    with excusing(unread):
        reader = _Reader(game, lines[:deal], lines[deal + 1 : end], unread)
        reader.read_summary(lines[end + 1 :])
    return reader.transcript


def _game(header: str) -> re.Match[str]:
    games = list(_GAME.finditer(header))  # the last, since a home game's club comes first and may be called anything
    if not games:
        other = _OTHER_GAME.search(header)
        raise Skip(f"the game is {other[0].lower()}, not Omaha" if other else "the header names no game of Omaha")
    game = games[-1]
    if cards := game["cards"]:
        raise Skip(f"the game has {'five' if cards[0] == '5' else 'six'} hole cards, and ours has four")
    if "post-flop" in header[game.end() :].lower():
        raise Skip("the game changes its betting structure during the hand")
    return game


def _stakes(game: re.Match[str], unread: list[str]) -> re.Match[str]:
    """Words around the game's name that we do not know may change the rules."""
    header = game.string
    if not (stakes := _STAKES.search(header, game.end())):
        raise Skip(f"damaged: the hand does not give its stakes in {brief(header[game.start() :])}")
    unknown, before = _USUAL_IN_HEADER.sub(" ", header[game.end() : stakes.start()]).strip(), header[: game.start()]
    if (not game["hi_lo"] and _MAY_BE_SPLIT.search(unknown)) or before.lower().endswith("spread "):
        raise Skip(f"the game in {brief(header[len(before.removesuffix('Spread ')) :])} is not understood")
    if unknown or (not stakes[3] and "cap" in header[game.end() :].lower()):
        unread.append(header[game.start() :])
    return stakes


class _Reader:
    def __init__(self, game: re.Match[str], opening: list[str], play: list[str], unread: list[str]) -> None:
        stakes, table = _stakes(game, unread), TABLE.fullmatch(opening[1]) if len(opening) > 1 else None
        if not table:
            raise Skip("damaged: the hand does not give its button")
        listed = [_SEAT.fullmatch(line) for line in opening[2:]]
        seats = [_Seat(int(seat[1]), seat[2].strip(), seat[3], seat[4]) for seat in listed if seat]
        before_deal, self.unread = [line for line, seat in zip(opening[2:], listed, strict=True) if not seat], unread
        for line in filter(_SUMMARY_SEAT.match, before_deal if len(seats) < 2 else ()):
            self._pass_over(line)
        check_player_count(len(seats))
        if len({seat.name for seat in seats}) < len(seats) or len({seat.number for seat in seats}) < len(seats):
            raise Skip("damaged: two seats have the same name or number")
        numbers = [_NUMBER.fullmatch(amount) for amount in (seats[0].stack, stakes[1], *(seat.stack for seat in seats))]
        symbol = (numbers[0] and (numbers[0]["symbol"] or numbers[0]["unit"] or "").lstrip()) or ""
        cents = symbol or any(number and number["cents"] for number in numbers)
        self.money = Money(2 if cents else 0, symbol)
        self.cap = self.chips(stakes[3]) if stakes[3] else None
        self.names = tuple(sorted((seat.name for seat in seats), key=len, reverse=True))
        seats = self._dealt_in(sorted(seats), before_deal + play)
        check_player_count(len(seats))
        self.seats = {seat.name: index for index, seat in enumerate(seats)}
        self.cashed_out: set[int] = set()
        self.collected = [0] * len(seats)
        self.transcript = self._set_table(game, stakes, int(table[1]), seats, before_deal)
        self.transcript.unread = unread
        for line in play:
            self._read_play(line)

    def chips(self, text: str) -> int:
        return _chips(text, self.money.places)

    def _by_player(self, line: str, pattern: re.Pattern[str]) -> tuple[str, re.Match[str]] | None:
        """Who a line is about, if all that follows the name fits. No name or chat can pass for an action that way."""
        if not line.startswith(self.names):
            return None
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
        away = {seat.name for seat in seats if seat.remark or not self.chips(seat.stack)}
        away |= {name for name, _ in self._all([line for line in lines if line[-3:].lower() in ("out", "ton")], _AWAY)}
        theirs = [line for line in lines if line.startswith(tuple(away))] if away else []
        playing = {name for pattern in (_POST, _MOVE) for name, _ in self._all(theirs, pattern)}
        return [seat for seat in seats if seat.name in playing or seat.name not in away]

    def _set_table(
        self, game: re.Match[str], stakes: re.Match[str], button: int, seats: list[_Seat], lines: list[str]
    ) -> Transcript:
        betting, stacks = (
            _STRUCTURES[(game["before"] or game["after"])[0].lower()],
            [self.chips(seat.stack) for seat in seats],
        )
        if self.cap:  # nobody can lose more than the cap, which is to be all-in at it
            stacks = [min(stack, self.cap) for stack in stacks]
        posted = []
        for line in lines:
            if said := self._by_player(line, _POST):
                posted.append((self._seat(said[0]), said[1]["kind"].lower(), self.chips(said[1]["amount"])))
            else:
                self._pass_over(line)
        small_blind, big_blind = self.chips(stakes[1]), self.chips(stakes[2])
        if betting == "limit":
            small_blind, big_blind = limit_blinds(small_blind, big_blind, posted)
        posts = posts_of(posted, len(seats), big_blind)
        if self.unread and posts.small_blind_seat is None:
            raise Skip(f"the line {brief(self.unread[0])} is not understood, and may be the small blind")
        transcript = Transcript(
            rules=recorded_rules(
                betting, "hi-lo" if game["hi_lo"] else "high", len(seats), (small_blind, big_blind), max(posts.antes)
            ),
            players=[seat.name for seat in seats],
            seat_numbers=[seat.number for seat in seats],
            stacks=stacks,
            button=button_seat([seat.number for seat in seats], button, posts.big_blind_seat),
            posts=posts,
            money=self.money,
            cards=[[] for _ in seats],
            ended=True,
        )
        check_posts(transcript)
        return transcript

    def _read_play(self, line: str) -> None:
        transcript = self.transcript
        if said := self._by_player(line, _MOVE):
            self._read_move(self._seat(said[0]), said[1])
        elif street := _STREET.fullmatch(line):
            self._read_street(line, street[1].upper(), read_cards(street[2].replace("[", " ").replace("]", " ")))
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
        elif (said := self._by_player(line, _MUCKS)) and said[0] in self.seats:
            transcript.mucked.add(self.seats[said[0]])
        else:
            self._pass_over(line)

    def _pass_over(self, line: str) -> None:
        """Chat and notices do not matter. Any other line may, so it is blamed before the hand is."""
        is_notice = _CHAT_OR_NOTICE.search(line)
        if is_notice and not _ACTS.search(line.partition(' said, "')[0]):
            return
        if not is_notice and _LOOKS_PLAYED.search(line):
            raise Skip(f"damaged: {brief(line)} is not a seat, a street, or a move by a seated player")
        self.unread.append(line)

    def _read_street(self, line: str, street: str, cards: list[int]) -> None:
        board, size = self.transcript.board, _BOARD_SIZES[street]
        if len(cards) == 1 and len(board) == size - 1:
            cards = board + cards
        if len(cards) != size or NO_CARD in cards:
            raise Skip(f"damaged: {brief(line)} has the wrong number of cards")
        if cards[: len(board)] != board:
            raise Mismatch(f"the {street.lower()} changes the cards that were on the board")
        self.transcript.board = cards

    def _read_move(self, seat: int, said: re.Match[str]) -> None:
        transcript, amount = self.transcript, self.chips(said["amount"]) if said["amount"] else 0
        street = max(len(transcript.board) - 2, 0)
        if said["cap"] and self.cap and self.chips(said["cap"]) != self.cap:
            raise Mismatch(
                f"{transcript.players[seat]} reaches a cap of {said['cap']}, but it is {self.money(self.cap)}"
            )
        if said["folds"]:
            transcript.reveal(seat, read_cards(said["cards"] or ""))
            if not street and total_posted(transcript.posts, seat) == transcript.stacks[seat]:
                transcript.forfeited.add(seat)  # all-in from a forced bet, and sitting out
                return
            move, pays, raises_by = FOLD, None, None
        elif said["calls"] or not said["amount"]:
            move, pays, raises_by = CALL, amount, None
        else:
            move, pays, raises_by = (
                amount,
                None,
                self.chips(said["by"]) if said["by"] else amount if said["bets"] else None,
            )
            if said["by"] and raises_by == amount and not _is_first_bet(transcript, street):
                raises_by = None
                transcript.note("a raise is written as by its whole total, so only that total is checked")
        transcript.actions.append(Action(street, seat, move, pays, raises_by, bool(said["all_in"])))

    def read_summary(self, lines: list[str]) -> None:
        transcript, outcome = self.transcript, self.transcript.outcome
        total = _TOTAL.match(lines[0]) if lines else None
        if not total:
            raise Skip("cut off or damaged: the summary gives no total pot and rake")
        if lines[0][total.end() :].strip(" |."):  # such as a jackpot's share
            self.unread.append(lines[0])
        outcome.total_pot, outcome.rake = self.chips(total[1]), self.chips(total[3])
        outcome.pots_after_rake = [self.chips(pot) for pot in _POT.findall(total[2])]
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
            transcript.note(f"{names} cashed out, so the pot is checked as it was won, not as it was paid")

    def _read_summary_seat(self, seat: int, text: str) -> None:
        if cards := _SUMMARY_CARDS.search(text):
            self.transcript.reveal(seat, read_cards(cards[1]))
        if won := _SUMMARY_WON.findall(text):
            self.transcript.outcome.summarised[seat] = sum(map(self.chips, won))


@functools.lru_cache(maxsize=4096)
def _chips(text: str, places: int) -> int:
    number = _NUMBER.fullmatch(text)
    if not number or (number["cents"] and not places and int(number["cents"])):
        raise Skip(f"damaged: {brief(text)} is not an amount at this table")
    units = int(number["units"].replace(",", ""))
    return 100 * units + int((number["cents"] or "").ljust(2, "0")) if places else units


def _is_first_bet(transcript: Transcript, street: int) -> bool:
    return street > 0 and not any(action.street == street and action.move > 0 for action in transcript.actions)
