"""What a fetch brought, in words."""

from tempcast.core import clock
from tempcast.results.fetched import Fetched


def describe(fetched: Fetched) -> str:
    site = fetched.site
    counts = (
        (fetched.added, "new hours"),
        (fetched.revised, "revised hours"),
        (fetched.prompt, "hours of the prompt series"),
        (fetched.guidance, "values of guidance"),
    )
    news = ", ".join(f"{count:,} {what}" for count, what in counts if count)
    lines = [f"{site.name}: {news or 'nothing new'}."]
    for title, span in (("History", fetched.history_span), ("Guidance", fetched.guidance_span)):
        if span:
            first, last = (f"{clock.to_datetime(hour, site.clock):%Y-%m-%d %H:%M}" for hour in span)
            lines.append(f"  {title}: {first} to {last} ({site.zone})")
    if origin := site.origin:
        measures = (("{:.1f} km away", origin.distance_km), ("height difference {:+.0f} m", origin.height_difference_m))
        facts = [origin.kind, *(form.format(value) for form, value in measures if value is not None)]
        lines.append(f"  Source: {origin.description} ({', '.join(facts)})")
    return "\n".join(lines)
