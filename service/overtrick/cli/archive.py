"""Moving old games out of the database."""

import sys
from datetime import UTC, datetime
from pathlib import Path

import click

from overtrick.cli.environment import connected, load_key_file, open_environment
from overtrick.cli.terminal import FINDING, VALID, Failure, printable, progress


def _moment(context: object, option: object, text: str) -> datetime:
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        raise click.BadParameter("give a date or a time, as 2026-01-31T18:00:00Z") from None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


@click.command()
@click.option(
    "--before",
    required=True,
    metavar="TIME",
    callback=_moment,
    help="In UTC, unless it has a zone.",
)
@click.option(
    "--to",
    "folder",
    required=True,
    metavar="FOLDER",
    type=click.Path(file_okay=False, path_type=Path),
)
def archive(before: datetime, folder: Path) -> None:
    """Write the games that ended before a time to files, verify those, and drop their events.

    Run it as the database's owner. It can be stopped, and run again. A game that does not verify
    stays in the database, and the exit code is then 1.
    """
    from overtrick.app import archive
    from overtrick.audit.signed import Trust
    from overtrick.eventlog.signing import public_keys
    from overtrick.postgres.archiving import may_archive
    from overtrick.rules.scoring import count

    done = kept = 0
    with open_environment() as env, connected(env) as db:
        if not may_archive(db):
            raise Failure("Only the database's owner can archive; name it in DATABASE_URL.")
        trust = Trust(public_keys(load_key_file(env.settings.signing_key_file).jwks()))
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with progress(archive.archive(db, trust, before, folder), "game") as games:
                for game_id, fault in games:
                    done, kept = done + (not fault), kept + bool(fault)
                    if fault:
                        games.write(printable(f"Game {game_id} is kept: {fault}"))
        except OSError as error:
            raise Failure(f"Cannot write to {folder}: {error.strerror}. Nothing is lost.") from None
    click.echo(f"Archived {count(done, 'game')} to {printable(folder)}.")
    sys.exit(FINDING if kept else VALID)
