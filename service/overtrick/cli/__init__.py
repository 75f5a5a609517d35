"""The `overtrick` command.

Commands import the service's packages when they run, not here: `serve` must fork before psycopg
is loaded, and the offline commands should start quickly and need no database.
"""

import signal

import click

from overtrick.cli import (
    analyze,
    archive,
    audit,
    check,
    demo,
    keys,
    screen,
    serve,
    signing_key,
    verify,
)


@click.group(context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="overtrick")
def main() -> None:
    """Overtrick, a Spades referee as a service."""
    # So that a private PostgreSQL is stopped, and temporary files removed, as on Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)


for _command in (
    *(serve.serve, serve.migrate, serve.worker, keys.keys, signing_key.signing_key),
    *(demo.demo, verify.verify, audit.audit, check.check, archive.archive),
    *(analyze.analyze, screen.screen),
):
    main.add_command(_command)
