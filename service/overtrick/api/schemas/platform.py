"""Answers about the service and a tenant's use of it."""

from marshmallow import fields

from overtrick.api.schemas import fields as f
from overtrick.api.schemas import games
from overtrick.api.schemas.events import Rules
from overtrick.api.schemas.evidence import Result
from overtrick.api.schemas.fields import Answer
from overtrick.app.errors import CATALOGUE
from overtrick.app.pending import WebhookType


class Problem(Answer):
    type = f.string("A fixed URI for each code.")
    title = f.string()
    status = f.integer()
    code = f.open_choice(list(CATALOGUE))
    detail = f.string("Fit to show to a player.")
    errors = fields.Dict(
        values=fields.List(fields.String()), metadata={"description": "Messages, by field."}
    )
    line = f.integer("Where an audited file cannot be read.", null=True, optional=True)


class Health(Answer):
    status = f.string()


class Credential(Answer):
    kind = f.open_choice(["key", "token"])
    tenant = f.string()
    scopes = f.many(f.string(), "A key's; a token has none.")
    game = f.string("A token's game.", null=True)
    seat = f.integer("Null for a key or a spectator.", null=True)
    expires_at = f.moment(null=True)


class _OfGame(Answer):
    id = f.string("For revoking it.")
    game = f.string()
    seat = f.integer(null=True)
    expires_at = f.moment()


class Token(_OfGame):
    token = f.string("Shown only here.")


class ListedToken(_OfGame):
    created_at = f.moment()


class TokenPage(Answer):
    tokens = f.many(ListedToken)
    next = games.next_cursor()


class Variant(Answer):
    name = f.string()
    preset = f.anything("The options in which it differs from the defaults.")
    rules = f.nested(Rules)


class Option(Answer):
    name = f.string()
    description = f.string()
    type = f.choice(["boolean", "integer", "string"], "Of each entry, for a list.")
    is_list = f.boolean("Its value is a list of different entries from `values`.")
    default = fields.Raw(required=True, allow_none=True)
    values = f.many(fields.Raw(), "All that it may be, unless it is an integer.", null=True)
    minimum = f.integer(null=True)
    maximum = f.integer(null=True)
    nullable = f.boolean()
    house = f.boolean("A house rule rather than a core one.")


class Variants(Answer):
    variants = f.many(Variant)
    options = f.many(Option)


class Webhook(Answer):
    id = f.string()
    url = f.string()
    events = f.many(f.string())
    created_at = f.moment()
    old_secret_expires_at = f.moment("Until then, deliveries carry two signatures.", null=True)
    disabled = f.boolean("It answered 410, and is sent nothing until it is enabled.")
    paused_until = f.moment("It asked for a pause, or keeps failing.", null=True)


class WebhookWithSecret(Webhook):
    secret = f.string("Shown only here.")


class Webhooks(Answer):
    webhooks = f.many(Webhook)


class Delivery(Answer):
    id = f.string("Sent as `webhook-id`, the same on each attempt.")
    type = f.open_choice(WebhookType)
    game = f.string()
    seq = f.integer()
    status = f.choice(["pending", "delivered", "failed"])
    attempts = f.integer()
    created_at = f.moment()
    next_attempt_at = f.moment(null=True)
    last_attempt_at = f.moment(null=True)
    last_status = f.integer(null=True)
    last_error = f.string(null=True)


class DeliveryPage(Answer):
    deliveries = f.many(Delivery)
    next = games.next_cursor()


class Notice(Answer):
    game = f.string()
    external_ref = f.string(null=True)
    seq = f.integer()


class HandScoredNotice(Notice, games.HandScore):  # type: ignore[valid-type,misc]
    bids = f.many(f.integer(null=True), "By seat.")
    blind = f.many(f.boolean(), "By seat.")
    tricks = f.many(f.integer(), "By seat: how many won.")


class TurnStartedNotice(Notice):
    turn = f.integer()
    hand = f.integer()
    phase = f.string()
    seat = f.integer()
    player = f.string(null=True)
    bot = f.string(null=True)
    deadline = f.moment(null=True)


WEBHOOK_BODIES = {
    str(type_): Answer.from_dict(
        {"type": f.choice([type_]), "timestamp": f.moment(), "data": f.nested(data)},
        name=f"{str(type_).title().replace('.', '')}Webhook",
    )
    for type_, data in zip(WebhookType, (Result, HandScoredNotice, TurnStartedNotice), strict=True)
}
