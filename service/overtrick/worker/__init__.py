"""The background work: clocks, bots' turns, expiry and webhooks. Any number may run at once."""
