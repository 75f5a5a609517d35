"""The key that results are signed with."""

import json
from pathlib import Path

import click

from overtrick.cli.environment import load_key_file, settings_or_fail, with_key_file
from overtrick.cli.terminal import Failure, printable

_file = click.argument("file", required=False, type=click.Path(dir_okay=False, path_type=Path))


def _path(file: Path | None) -> Path:
    path = file or with_key_file(settings_or_fail()).signing_key_file
    if path is None:
        raise Failure("Name the key's FILE, or set OVERTRICK_SIGNING_KEY_FILE.")
    return path


@click.group("signing-key")
def signing_key() -> None:
    """Make and rotate the key that signs results. FILE defaults to the one that serve uses."""


@signing_key.command()
@_file
def create(file: Path | None) -> None:
    """Write a new key file. An existing one is never overwritten."""
    from overtrick.eventlog.signing import KeyFile

    path = _path(file)
    try:
        KeyFile.create(path)
    except FileExistsError:
        raise Failure(f"{path} exists. To replace its key, use `signing-key rotate`.") from None
    except OSError as error:
        raise Failure(f"Cannot write {path}: {error.strerror}.") from None
    click.echo(f"Wrote {printable(path)}. Back it up, and give the same file to every instance.")


@signing_key.command()
@_file
def rotate(file: Path | None) -> None:
    """Sign with a new key from now on, keeping the public halves of the old ones."""
    keys = load_key_file(_path(file))
    try:
        keys.rotate()
    except OSError as error:
        raise Failure(f"Cannot write {keys.path}: {error.strerror}.") from None
    click.echo(
        f"Now signing with {keys.jwks()['keys'][0]['kid']}. Copy the file to every instance."
    )


@signing_key.command()
@_file
def public(file: Path | None) -> None:
    """Print the public keys, as `verify --keys` takes them."""
    click.echo(json.dumps(load_key_file(_path(file)).jwks(), indent=2))
