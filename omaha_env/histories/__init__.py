"""Hand histories: write hands as PHH, and read PHH and PokerStars text. docs/histories.md is the manual."""

from omaha_env.histories.log import HandLog
from omaha_env.histories.payouts import uncalled
from omaha_env.histories.reading import read_hands
from omaha_env.histories.record import Record
from omaha_env.histories.recorded_hand import forced_bets
from omaha_env.histories.writing import to_phh

__all__ = ["HandLog", "Record", "forced_bets", "read_hands", "to_phh", "uncalled"]
