"""The HTTP API, its spec and its server."""
