"""The crontab line or the systemd units that run `daily` and `hourly` with this installation, store and settings."""

import logging
import os
import re
import shlex
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tempcast.core.errors import UsageError
from tempcast.core.units import Unit
from tempcast.settings import Settings

_CARRIED = ("TEMPCAST_DB", "TEMPCAST_CONFIG", "TEMPCAST_UNIT", "TEMPCAST_REPORTS")
_EVERY_TEN_MINUTES = ("*/10 *", "*:00/10")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Job:
    name: str
    words: list[str]
    times: list[tuple[str, str]]  # each as cron and as systemd spell it


def describe_schedule(
    settings: Settings,
    times: Sequence[str],
    options: Sequence[str] = (),
    *,
    hourly: Sequence[str] | None = None,
    systemd: bool = False,
) -> str:
    """`times` are on the machine's clock. `options` are passed on to `daily`, and `hourly` holds those of `hourly`."""
    moments = sorted(set(map(_time_of_day, times)))
    spelled = [(f"{minute} {hour}", f"{hour:02}:{minute:02}") for hour, minute in moments]
    jobs = [_Job("daily", _command(settings, "daily", options), spelled)]
    if hourly is not None:
        jobs.append(_Job("hourly", _command(settings, "hourly", [*hourly, "--quiet"]), [_EVERY_TEN_MINUTES]))
    for word in (word for job in jobs for word in job.words):
        # Each cron has its own idea of a backslash, and a line break would begin a second job.
        if "\\" in word or not word.isprintable():
            raise UsageError(f"{word!r} cannot be scheduled, because it holds a backslash or a control character.")
    known = (f"TEMPCAST_{name.upper()}" for name in Settings.__struct_fields__)
    if unseen := [name for name in known if name not in _CARRIED and os.environ.get(name)]:
        log.warning(
            "A scheduled run will not see %s, which may hold secrets and so are left out. Move them to %s.",
            ", ".join(unseen),
            settings.config or "a settings file, and run this again with --config FILE",
        )
    return "\n\n".join(map(_units, jobs)) if systemd else "\n".join(map(_crontab, jobs))


def _time_of_day(typed: str) -> tuple[int, int]:
    match = re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])", typed.strip())
    if not match:
        raise UsageError(f"{typed!r} is not a time of day. Write it as 06:00 or 18:30.")
    return int(match[1]), int(match[2])


def _command(settings: Settings, job: str, options: Sequence[str]) -> list[str]:
    # Not resolved: a virtual environment's python is a link that must be called by its own path.
    script = Path(sys.executable).with_name("tempcast")
    program = [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "tempcast"]
    return [
        *(["/usr/bin/env", f"TEMPCAST_REPORTS={settings.reports}"] if os.environ.get("TEMPCAST_REPORTS") else []),
        *(*program, job, "--db", str(settings.db)),
        *(["--config", str(settings.config)] if settings.config else []),
        *(["--degrees", settings.unit.value] if settings.unit is not Unit.C else []),
        *options,
    ]


def _crontab(job: _Job) -> str:
    command = shlex.join(job.words).replace("%", r"\%")
    return "\n".join(f"{time} * * * {command}" for time, _ in job.times)


def _units(job: _Job) -> str:
    escapes = str.maketrans({'"': r"\"", "%": "%%", "$": "$$"})
    quoted = (word if re.fullmatch(r"[\w/.:=-]+", word) else f'"{word.translate(escapes)}"' for word in job.words)
    unit, longest = ("tempcast", "20h") if job.name == "daily" else ("tempcast-hourly", "1h")
    calendar = "\n".join(f"OnCalendar=*-*-* {time}:00" for _, time in job.times)
    return f"""# ~/.config/systemd/user/{unit}.service
[Unit]
Description=tempcast {job.name} run

[Service]
Type=oneshot
ExecStart={" ".join(quoted)}
TimeoutStartSec={longest}

# ~/.config/systemd/user/{unit}.timer
[Unit]
Description=tempcast {job.name} run

[Timer]
{calendar}
Persistent=true

[Install]
WantedBy=timers.target"""
