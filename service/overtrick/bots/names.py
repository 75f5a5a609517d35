"""The bots that can take a seat. This imports neither of them."""

STANDARD, EXPERT = BOTS = ("standard", "expert")
