"""Every operation. A route only turns a request into a call of one use case."""

from overtrick.api.operations import OPERATIONS
from overtrick.api.routes import audit, commands, games, service, tables, webhooks

__all__ = ["OPERATIONS", "audit", "commands", "games", "service", "tables", "webhooks"]
