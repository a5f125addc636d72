"""The crontab line or the systemd units that run `daily` with this installation, store and settings."""

import logging
import os
import re
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path

from tempcast.core.errors import UsageError
from tempcast.core.units import Unit
from tempcast.settings import Settings

_CARRIED = ("TEMPCAST_DB", "TEMPCAST_CONFIG", "TEMPCAST_UNIT", "TEMPCAST_REPORTS")

log = logging.getLogger(__name__)


def describe_schedule(
    settings: Settings, times: Sequence[str], options: Sequence[str] = (), *, systemd: bool = False
) -> str:
    """`times` are on the machine's clock, and `options` are passed on to `daily`."""
    moments = sorted(set(map(_time_of_day, times)))
    words = _command(settings, options)
    for word in words:
        # Each cron has its own idea of a backslash, and a line break would begin a second job.
        if "\\" in word or not word.isprintable():
            raise UsageError(f"{word!r} cannot be scheduled, because it holds a backslash or a control character.")
    known = (f"TEMPCAST_{name.upper()}" for name in Settings.model_fields)
    if unseen := [name for name in known if name not in _CARRIED and os.environ.get(name)]:
        log.warning(
            "A scheduled run will not see %s, which may hold secrets and so are left out. Move them to %s.",
            ", ".join(unseen),
            settings.config or "a settings file, and run this again with --config FILE",
        )
    if systemd:
        return _units(words, moments)
    command = shlex.join(words).replace("%", r"\%")
    return "\n".join(f"{minute} {hour} * * * {command}" for hour, minute in moments)


def _time_of_day(typed: str) -> tuple[int, int]:
    match = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", typed.strip())
    if not match:
        raise UsageError(f"{typed!r} is not a time of day. Write it as 06:00 or 18:30.")
    return int(match[1]), int(match[2])


def _command(settings: Settings, options: Sequence[str]) -> list[str]:
    # Not resolved: a virtual environment's python is a link that must be called by its own path.
    script = Path(sys.executable).with_name("tempcast")
    program = [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "tempcast"]
    return [
        *(["/usr/bin/env", f"TEMPCAST_REPORTS={settings.reports}"] if os.environ.get("TEMPCAST_REPORTS") else []),
        *(*program, "daily", "--db", str(settings.db)),
        *(["--config", str(settings.config)] if settings.config else []),
        *(["--degrees", settings.unit.value] if settings.unit is not Unit.C else []),
        *options,
    ]


def _units(words: list[str], moments: Sequence[tuple[int, int]]) -> str:
    calendar = "\n".join(f"OnCalendar=*-*-* {hour:02}:{minute:02}:00" for hour, minute in moments)
    escapes = str.maketrans({'"': r"\"", "%": "%%", "$": "$$"})
    quoted = (word if re.fullmatch(r"[\w/.:=-]+", word) else f'"{word.translate(escapes)}"' for word in words)
    return f"""# ~/.config/systemd/user/tempcast.service
[Unit]
Description=tempcast daily run

[Service]
Type=oneshot
ExecStart={" ".join(quoted)}
TimeoutStartSec=20h

# ~/.config/systemd/user/tempcast.timer
[Unit]
Description=tempcast daily run

[Timer]
{calendar}
Persistent=true

[Install]
WantedBy=timers.target"""
