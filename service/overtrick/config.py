"""Settings, read from the environment and checked at start."""

import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from pathlib import Path
from typing import Any

import platformdirs

_PREFIX = "OVERTRICK_"
_DAY = 86_400


class BadSetting(Exception):
    pass


def _whole(least: int, most: int) -> Callable[[str], int]:
    def parse(text: str) -> int:
        if not re.fullmatch("[0-9]{1,10}", text) or not least <= int(text) <= most:
            raise ValueError(f"a whole number from {least} to {most}")
        return int(text)

    return parse


def _flag(text: str) -> bool:
    if text.lower() not in ("1", "true", "yes", "0", "false", "no"):
        raise ValueError("true or false")
    return text.lower() in ("1", "true", "yes")


def _path(text: str) -> Path:
    return Path(text).expanduser().absolute()


def _level(text: str) -> str:
    if text.upper() not in ("DEBUG", "INFO", "WARNING", "ERROR"):
        raise ValueError("debug, info, warning or error")
    return text.upper()


def _origins(text: str) -> tuple[str, ...]:
    origins = tuple(text.replace(",", " ").split())
    if not all(re.fullmatch(r"\*|[a-z][a-z0-9+.-]*://[\w.:\[\]-]+", each) for each in origins):
        raise ValueError("* or a list of origins such as https://play.example.com, with no path")
    return origins


def _setting(default: Any, parse: Callable[[str], Any]) -> Any:
    return field(default=default, metadata={"parse": parse})


@dataclass(frozen=True)
class Settings:
    """Each is the variable OVERTRICK_ and its name in capitals, except DATABASE_URL."""

    database_url: str | None = _setting(None, str)
    listen_url: str | None = _setting(None, str)
    data_dir: Path = _setting(platformdirs.user_data_path("overtrick"), _path)
    signing_key_file: Path | None = _setting(None, _path)
    pool_size: int = _setting(10, _whole(1, 1000))
    database_timeout_seconds: int = _setting(5, _whole(1, 3600))
    cors_origins: tuple[str, ...] = _setting((), _origins)
    rate_limit: int = _setting(5000, _whole(1, 10**9))
    max_waiters: int = _setting(20_000, _whole(1, 10**6))
    heartbeat_seconds: int = _setting(15, _whole(1, 3600))
    start_expiry_seconds: int = _setting(_DAY, _whole(1, 3650 * _DAY))
    idle_expiry_seconds: int = _setting(7 * _DAY, _whole(1, 3650 * _DAY))
    webhooks_allow_private: bool = _setting(False, _flag)
    log_level: str = _setting("INFO", _level)


VARIABLES = {
    "DATABASE_URL" if each.name == "database_url" else _PREFIX + each.name.upper(): each
    for each in fields(Settings)
}


def read_settings(environ: Mapping[str, str] = os.environ) -> Settings:
    values = {}
    for variable, setting in VARIABLES.items():
        if text := environ.get(variable, "").strip():
            try:
                values[setting.name] = setting.metadata["parse"](text)
            except ValueError as wanted:
                raise BadSetting(f"{variable} must be {wanted}, not {text[:80]!r}.") from None
    return Settings(**values)


def unknown_settings(environ: Mapping[str, str] = os.environ) -> list[str]:
    """A warning for each variable that looks like ours and is not."""
    warnings = []
    for variable in sorted(environ):
        if variable.startswith(_PREFIX) and variable not in VARIABLES:
            close = get_close_matches(variable, VARIABLES, n=1, cutoff=0.8)
            hint = f" Did you mean {close[0]}?" if close else ""
            warnings.append(f"{variable!a} is not a setting, and is ignored.{hint}")
    return warnings
