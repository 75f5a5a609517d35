"""The rules of Spades. Pure: no clock, dice, I/O or framework.

The names in `__all__` are public. The modules below this one are not.
"""

from overtrick.rules.commands import Bid, Draw, Look, Pass, Play
from overtrick.rules.referee import IllegalMove, Referee
from overtrick.rules.variants import InvalidSetup

__all__ = ["Bid", "Draw", "IllegalMove", "InvalidSetup", "Look", "Pass", "Play", "Referee"]
