"""Finding, installing and running a private PostgreSQL, for use without DATABASE_URL."""
