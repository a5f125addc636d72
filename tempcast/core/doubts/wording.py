"""What a person is told about doubts. Forecasts, runs, alerts and `status` all use these sentences."""

from collections.abc import Sequence
from datetime import tzinfo

from tempcast.core.clock import Hour, to_datetime
from tempcast.core.doubts.doubt import Doubt, Mark

# Where several marks fit, the first is the likeliest cause.
_OF_READINGS = frozendict(
    {
        Mark.UNIT: "they look like °F. Check the logger's unit",
        Mark.INDOORS: "they stay at room temperature. Check that the sensor is outdoors",
        Mark.STEP: "they jumped further than the weather does. Check the sensor",
        Mark.FLAT: "they repeat one value. Check the sensor and its battery",
        Mark.CLOCK: "they fit another time of day. Check the logger's clock",
    }
)
_OF_GUIDANCE = frozendict(
    {
        Mark.UNIT: "it looks like °F",
        Mark.FLAT: "it stays at one value",
        Mark.STEP: "it jumped further than forecasts do",
        Mark.OUTLIER: "it is far from the other models",
    }
)


def describe(doubts: Sequence[Doubt], newest_reading: Hour, zone: tzinfo) -> dict[str, str]:
    """A sentence for "readings" and one for "guidance", if any of that is doubted."""

    def when(hour: Hour) -> str:
        return f"{to_datetime(hour, zone):%a %d %b %H:%M}"

    told = {}
    if readings := [doubt for doubt in doubts if not doubt.model]:
        first, last = min(doubt.first for doubt in readings), max(doubt.last for doubt in readings)
        cause = next(mark for mark in _OF_READINGS if any((mark, last) == (one.mark, one.last) for one in readings))
        period = f"since {when(first)}" if last >= newest_reading else f"from {when(first)} to {when(last)}"
        told["readings"] = f"The readings {period} are set aside as doubtful: {_OF_READINGS[cause]}."
    if guidance := [doubt for doubt in doubts if doubt.model]:
        models = ", ".join(sorted({str(doubt.model) for doubt in guidance}))
        cause = next(mark for mark in _OF_GUIDANCE if any(mark is doubt.mark for doubt in guidance))
        since = when(min(doubt.first for doubt in guidance))
        told["guidance"] = f"Guidance from {models} since {since} is set aside as doubtful: {_OF_GUIDANCE[cause]}."
    return told
