"""Logs and metrics. Neither ever holds a card, a secret, a credential or a player's id."""
