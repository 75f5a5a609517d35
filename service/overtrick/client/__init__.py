"""A small client for the Overtrick API. The names in `__all__` are public."""

from overtrick.client.client import Client
from overtrick.client.shapes import Answer, Event, Game, Result
from overtrick.client.transport import Problem, Unreachable

__all__ = ["Answer", "Client", "Event", "Game", "Problem", "Result", "Unreachable"]
