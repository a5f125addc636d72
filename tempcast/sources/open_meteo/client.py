"""One paced call to any of Open-Meteo's weather endpoints."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tempcast.core import clock
from tempcast.core.clock import DAY
from tempcast.core.site import Site
from tempcast.plugin.quota import Quota
from tempcast.plugin.source import LimitReached, Request, ServiceError, Unavailable
from tempcast.sources.http import Effort, Service
from tempcast.sources.open_meteo.reply import NotCovered, Reply, parse
from tempcast.sources.spans import Span, day

FREE_TIER = Quota(
    "Open-Meteo",
    {"minute": 600, "hour": 5_000, "day": 10_000, "month": 300_000},
    "set a paid open_meteo_key",
    lambda settings: bool(settings.open_meteo_key),
    kept_for_each_site=6,
)


class OpenMeteo(Service):
    def headers(self) -> dict[str, str]:
        """The key goes in a header, because libraries log URLs."""
        return {"X-Api-Key": self.key} if self.key else {}

    def reason(self, body: str) -> str:
        try:
            return str(json.loads(body)["reason"])
        except ValueError, LookupError, TypeError:
            return body.strip()

    def refusal(self, status: int, said: str) -> ServiceError:
        if status == 429 and "limit exceeded" in said:
            return LimitReached(said)
        if "No data is available for this location" in said:
            return NotCovered(said)
        if status in (401, 403) or "API key" in said:
            return Unavailable(f"{said} Check the key and its plan.")
        return super().refusal(status, said)


def weight(series: int, span: Span) -> float:
    """What the service charges for so many variables times models."""
    days = span[1] // DAY - span[0] // DAY + 1
    return max(1, series / 10 * max(1, days / 14))


def download(request: Request, url: str, models: Sequence[str], variables: Sequence[str], span: Span) -> Reply:
    """The hours of a span at the request's site. The first variable is the one that a reply must name."""
    query = {
        "latitude": f"{request.site.latitude:.6f}",
        "longitude": f"{request.site.longitude:.6f}",
        "start_date": day(span[0]),
        "end_date": day(span[1]),
        "models": ",".join(models),
        "hourly": ",".join(variables),
        "wind_speed_unit": "ms",
        "timeformat": "unixtime",
        "timezone": "GMT",  # any other zone gets today's offset for the whole period
        **({} if request.site.elevation is None else {"elevation": f"{request.site.elevation:g}"}),
    }

    def read(body: bytes) -> Reply:
        replies = parse(body)
        if len(replies) != 1 or not any(name.startswith(variables[0]) for name in replies[0].columns):
            raise ValueError("an answer to another question")
        return replies[0].within(span)

    service = _service(request, url, weight(len(models) * len(variables), span))
    try:
        return service.get(query, read)
    except LimitReached as error:
        # Other programs at this address draw on the same quota, unseen by the ledger.
        if not ((request.patience or request.unattended) and "minutely" in str(error).lower()):
            raise
    FREE_TIER.wait_out(request, "minute", clock.now())
    return service.get(query, read)


def ground_height(request: Request) -> float | None:
    """The site's elevation, which every forecast names. None if the service cannot say."""
    now, hurried, url = clock.current_hour(), replace(request, patience=0), request.settings.forecast_url
    try:
        return download(hurried, url, ["best_match"], ["temperature_2m"], (now, now)).elevation
    except ServiceError:
        return None


def at_site_height(site: Site, memo: Mapping[str, Any]) -> Mapping[str, Any]:
    """Temperatures are adjusted to the height asked for, so what was fetched for another one counts as missing."""
    then = memo.get("elevation")
    moved = then is not None and site.elevation is not None and abs(then - site.elevation) > 1
    return {**memo, "held": []} if moved else memo


def customer_url(url: str) -> str:
    """The paid twin of one of Open-Meteo's own hosts. Any other address stays as it is."""
    return re.sub(r"^https?://(?:customer-)?([\w-]+\.open-meteo\.com/)", r"https://customer-\1", url)


def _service(request: Request, url: str, calls: float) -> Service:
    effort = Effort.given(request.patience)
    if key := request.settings.open_meteo_key:
        return OpenMeteo("Open-Meteo", customer_url(url), effort, key.get_secret_value().strip())
    return OpenMeteo("Open-Meteo", url, effort, pace=lambda: FREE_TIER.spend(request, calls))
