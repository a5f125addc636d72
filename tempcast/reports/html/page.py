"""A site's page. Every run writes its forecast. Its track record is a slot, which `daily` and `report` fill."""

from collections.abc import Sequence

from tempcast.core import crops
from tempcast.core.situation import Situation
from tempcast.core.units import Unit
from tempcast.reports.html.forecast import forecast_section
from tempcast.reports.html.markup import Html, slot
from tempcast.reports.html.parts import document, footer, heading, note
from tempcast.reports.phrases import crop_name

_NO_RECORD = note(t"The next <code>tempcast daily</code> or <code>tempcast report</code> adds the track record.")


def site_page(situation: Situation, credits: Sequence[str], unit: Unit, *, has_index: bool) -> Html:
    site, crop = situation.site, crop_name(situation.site).capitalize()
    body = [
        heading(site, has_index=has_index),
        crop and t'<p class="crop">{crop}</p>\n',
        forecast_section(situation, unit),
        slot(record_slot(unit), _NO_RECORD),
        footer([*credits, crops.CREDIT] if crop else credits),
    ]
    return document(site.name, body)


def record_slot(unit: Unit) -> str:
    """The unit is in the name, so that a record in °C is never carried over to a page in °F."""
    return f"record {unit}"
