"""The bots that can take a seat. This imports neither of them."""

STANDARD = "standard"
BOTS = (STANDARD,)
