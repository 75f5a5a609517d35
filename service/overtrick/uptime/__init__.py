"""The service's clock, its heartbeat, and the time given back after an outage. No SQL is here."""
