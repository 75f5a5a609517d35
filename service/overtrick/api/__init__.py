"""The HTTP API, its spec, its server and its web page."""
