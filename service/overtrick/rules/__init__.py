"""The rules of Spades. Pure: no clock, dice, I/O or framework.

The names in `__all__` are public. The modules below this one are not.
"""

from overtrick.rules.commands import Bid, Claim, Draw, Look, Pass, Play, Redeal
from overtrick.rules.referee import IllegalMove, Referee
from overtrick.rules.variants import InvalidSetup

__all__ = [
    "Bid",
    "Claim",
    "Draw",
    "IllegalMove",
    "InvalidSetup",
    "Look",
    "Pass",
    "Play",
    "Redeal",
    "Referee",
]
