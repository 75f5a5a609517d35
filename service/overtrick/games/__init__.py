"""What callers do with games: create, command, read, list and settle them."""
