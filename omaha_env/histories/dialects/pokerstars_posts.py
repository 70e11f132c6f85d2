"""The blinds, antes and button of a PokerStars hand, from who posted what."""

from omaha_env.game.posts import Posts
from omaha_env.histories.transcript import Mismatch, Skip, Transcript
from omaha_env.plumbing import brief


def total_posted(posts: Posts, seat: int) -> int:
    return posts.antes[seat] + posts.blinds[seat] + posts.dead[seat]


def limit_blinds(small_bet: int, big_bet: int, posted: list[tuple[int, str, int]]) -> tuple[int, int]:
    """A limit game is named by its bets, so the small blind is known only from its post."""
    if big_bet != 2 * small_bet:
        raise Skip("the big bet is not twice the small bet")
    smalls = [chips for _, kind, chips in posted if kind == "small blind"]
    return min(max(smalls, default=small_bet // 2), small_bet), small_bet


def posts_of(posted: list[tuple[int, str, int]], count: int, big_blind: int) -> Posts:
    antes, blinds, dead = [0] * count, [0] * count, [0] * count
    small_seat = big_seat = None
    for seat, kind, chips in posted:
        if kind == "ante":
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


def check_posts(transcript: Transcript) -> None:
    """The engine would cut a post down to the stack, so one that is too large or too small is caught here."""
    posts, money = transcript.posts, transcript.money
    small_blind, big_blind = transcript.rules.blinds
    for seat, (name, stack) in enumerate(zip(transcript.players, transcript.stacks, strict=True)):
        blind, total = posts.blinds[seat], total_posted(posts, seat)
        due = small_blind if seat == posts.small_blind_seat else big_blind
        if total > stack:
            raise Mismatch(f"{name} posts {money(total)} with only {money(stack)}")
        if blind > due or (
            blind < due and total < stack and (blind or seat in (posts.small_blind_seat, posts.big_blind_seat))
        ):
            raise Mismatch(f"{name} posts a blind of {money(blind)}, but it is {money(due)}")


def button_seat(numbers: list[int], button: int, big_blind_seat: int) -> int:
    """A dead button counts as that of the last player before it, which gives the same order of play."""
    if len(numbers) == 2 and button not in numbers:
        return 1 - big_blind_seat
    return (sum(number <= button for number in numbers) - 1) % len(numbers)
