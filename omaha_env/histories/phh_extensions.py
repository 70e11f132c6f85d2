"""What our PHH writer and reader agree on, beyond the standard."""

VERSION_FIELD = "_omaha_hilo_format"
VERSION = 2
FULL_GAME_VERSION = 1  # format 2 adds only small games, so other hands stay readable by every release
SMALL_GAME = ("first_street", "board", "deck")  # each is a field, after an underscore

# The standard has PO and FO/8. The rest follow its pattern: the structure, O for Omaha, /8 for eight-or-better.
GAMES = {
    "FO": ("limit", "high"),
    "FO/8": ("limit", "hi-lo"),
    "PO": ("pot-limit", "high"),
    "PO/8": ("pot-limit", "hi-lo"),
    "NO": ("no-limit", "high"),
    "NO/8": ("no-limit", "hi-lo"),
}


def swap_heads_up(forced_bets: list[int]) -> list[int]:
    """PHH lists two players' antes and blinds in reverse, so that the small blind still comes first."""
    return forced_bets[::-1] if len(forced_bets) == 2 else forced_bets
