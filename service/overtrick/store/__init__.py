"""The only SQL, and the private PostgreSQL."""
