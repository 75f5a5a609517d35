"""Tenants' API keys."""

import uuid

import click

from overtrick.cli.environment import api_key_file, connected, open_environment
from overtrick.cli.terminal import Failure, printable


@click.group()
def keys() -> None:
    """Create, list and revoke API keys."""


@keys.command()
@click.option("--tenant", required=True, metavar="NAME", help="Made if it is new.")
@click.option("--scopes", default="games,play,audit", show_default=True)
def create(tenant: str, scopes: str) -> None:
    """Print a new key. It is stored hashed, so it is never shown again."""
    from overtrick.app.access import SCOPES
    from overtrick.app.credentials import create_key

    asked = set(scopes.replace(",", " ").split())
    if not asked or asked - set(SCOPES):
        raise click.BadParameter(f"choose among {', '.join(SCOPES)}", param_hint="--scopes")
    if not tenant.strip() or not tenant.isprintable() or len(tenant) > 255:
        raise click.BadParameter("give 1 to 255 printable characters", param_hint="--tenant")
    with open_environment() as env:
        if env.private and not api_key_file(env.settings).exists():
            click.echo(f"Setting up a new database in {printable(env.private.folder)}.", err=True)
        with connected(env) as db:
            click.echo(create_key(db, tenant, [scope for scope in SCOPES if scope in asked]))


@keys.command("list")
def list_keys() -> None:
    """List the keys' ids, tenants and scopes."""
    from overtrick.postgres import credentials

    with open_environment() as env, connected(env) as db:
        rows = [("ID", "TENANT", "SCOPES", "CREATED", "STATE"), *credentials.keys(db)]
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


@keys.command()
@click.argument("key_id", metavar="ID", type=click.UUID)
def revoke(key_id: uuid.UUID) -> None:
    """Revoke a key at once. Tokens that it minted stay valid until they expire."""
    from overtrick.app.notifier import CREDENTIALS
    from overtrick.postgres import credentials, notifications

    with open_environment() as env, connected(env) as db:
        if not credentials.revoke_key(db, str(key_id)):
            raise Failure(f"There is no key with the id {key_id}; see `overtrick keys list`.")
        notifications.notify(db, f"keys {CREDENTIALS}")
    click.echo(f"Revoked {key_id}.")
