"""The wording of alerts."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from tempcast.core.summary import Issued, Peak
from tempcast.core.units import Unit
from tempcast.reports import phrases
from tempcast.results.run import Trouble


@dataclass(frozen=True)
class Message:
    title: str
    body: str


def weather_alert(latest: Issued, unit: Unit, peaks: Sequence[Peak]) -> Message:
    site = latest.site
    risks = " and ".join(dict.fromkeys("frost" if peak.kind == "low" else "heat" for peak in peaks))
    lines = [phrases.headline(peak, site, unit) for peak in peaks]
    made = f"Forecast by {latest.forecast.run.model}, {datetime.fromtimestamp(latest.made_at, site.clock):%a %H:%M %Z}."
    return Message(f"{risks.capitalize()} risk at {site.name}", "\n".join([*lines, *latest.summary.notes, made]))


def trouble_alert(troubles: Sequence[Trouble]) -> Message:
    return Message("tempcast daily failed in part", "\n".join(phrases.few([str(trouble) for trouble in troubles])))
