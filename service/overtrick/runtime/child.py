"""A process of a `ProcessPool`. It calls what it is told to, until its input is closed."""

import os
import pickle
import pkgutil
import signal
import sys
from contextlib import suppress

from overtrick.telemetry import logs

if __name__ == "__main__":
    os.nice(10)  # People's moves come first.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C the server finishes its requests.
    logs.configure("WARNING")
    with suppress(EOFError, BrokenPipeError):
        while True:
            name, arguments = pickle.load(sys.stdin.buffer)
            pickle.dump(pkgutil.resolve_name(name)(*arguments), sys.stdout.buffer)
            sys.stdout.flush()
