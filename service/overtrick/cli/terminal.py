"""Exit codes, and text that is safe to print."""

import click

VALID, FINDING, UNREADABLE = 0, 1, 2


class Failure(click.ClickException):
    """The command cannot do its work. The message is one line, and says what to do."""

    exit_code = UNREADABLE

    def __init__(self, message: str) -> None:
        super().__init__(printable(message))


def printable(text: object) -> str:
    """With control characters escaped, so that a file's name cannot drive the terminal."""
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in str(text))
