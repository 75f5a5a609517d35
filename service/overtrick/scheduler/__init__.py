"""Timeouts, bots' turns and expiry. Any number of processes may run them at once."""
