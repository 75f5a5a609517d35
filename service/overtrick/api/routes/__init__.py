"""Every route. One only turns a request into a call of a use case.

A view's name is its operation's id, and its docstring is the description in the spec.
"""

from overtrick.api.routes import (
    audit,
    commands,
    deal_sets,
    following,
    games,
    service,
    tables,
    webhooks,
)

__all__ = ["BLUEPRINTS", "following"]

BLUEPRINTS = [
    each.blueprint for each in (games, commands, tables, deal_sets, webhooks, audit, service)
]
