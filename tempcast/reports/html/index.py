"""The index over all sites, with those at risk first. Each site's track record is a slot, as on its page."""

from collections.abc import Collection, Iterable, Sequence
from urllib.parse import quote

from tempcast.core.periods import HIGH, LOW
from tempcast.core.site import Site
from tempcast.core.situation import Prospect, Situation
from tempcast.core.units import Unit
from tempcast.reports import phrases
from tempcast.reports.files import page_name
from tempcast.reports.html.forecast import chance, reading_line, tone, troubles
from tempcast.reports.html.markup import Html, slot
from tempcast.reports.html.parts import document, footer, moment, note, warning


def index_page(situations: Sequence[Situation], pages: Collection[str], credits: Iterable[str], unit: Unit) -> Html:
    """`pages` are the names of the files beside it. A site without one has no link."""
    groups: dict[str, list[Html]] = {"At risk": [], "Needs a look": [], "No warning": []}
    for each in sorted(situations, key=_urgency):
        is_troubled = not each.issued or troubles(each, unit)
        group = "At risk" if _at_risk(each) else "Needs a look" if is_troubled else "No warning"
        groups[group].append(card(each.site, _lines(each, unit), is_linked=page_name(each.site) in pages))
    sections = [
        t'<h2>{name} ({len(cards)})</h2>\n<div class="sites">{cards}</div>\n' for name, cards in groups.items() if cards
    ]
    return document("All sites", [t"<h1>All sites</h1>\n", _dateline(situations), sections, footer(credits)])


def card(site: Site, content: Html, *, is_linked: bool = True) -> Html:
    link = is_linked and t' href="./{quote(page_name(site))}"'
    return t'<a class="site"{link}><h3>{site.name}</h3>{content}</a>\n'


def standing_slot(site: Site, unit: Unit) -> str:
    return f"site {site.id} {unit}"


def _at_risk(situation: Situation) -> list[Prospect]:
    return [each for each in situation.prospects if each.at_risk]


def _urgency(situation: Situation) -> tuple[bool, int, float, str]:
    """Past the threshold now, then at risk soonest, then likeliest."""
    risks = [
        (not each.past_since, max(each.position, 0), -each.peak.chance if each.peak else 0)
        for each in _at_risk(situation)
    ]
    return *min(risks, default=(True, 0, 0)), situation.site.name.casefold()


def _dateline(situations: Sequence[Situation]) -> Html:
    """Dated by the forecasts rather than by the run, so that it stays the same while nothing is new."""
    if not (issued := [each.issued for each in situations if each.issued]):
        return None
    newest = max(issued, key=lambda each: each.made_at)
    when = t"<b>{moment(newest.made_at, newest.site)}</b> ({newest.site.zone})"
    return note(t"Newest forecast made {when}. Each site's times are on its own clock.")


def _lines(situation: Situation, unit: Unit) -> Html:
    leading = (situation.find(LOW), situation.find(HIGH))
    peaks = [_peak(each, situation, unit) for each in situation.headlines if each.at_risk or each in leading]
    issued, site = situation.issued, situation.site
    made = f"Forecast made {moment(issued.made_at, site)}." if issued else "No forecast yet."
    reading = not situation.is_silent and reading_line(situation, unit)
    warnings = list(map(warning, troubles(situation, unit)))
    return t"{warnings}{peaks}<small>{reading} {made}</small><small>{slot(standing_slot(site, unit))}</small>"


def _peak(prospect: Prospect, situation: Situation, unit: Unit) -> Html:
    assert prospect.peak
    name = phrases.period_name(prospect, situation)
    value = f"{phrases.degrees(prospect.peak.t2m, unit)} {unit.symbol}"
    return t"""<span class="line-up {tone(prospect)}"><span>{name[0].upper()}{name[1:]} <b>{value}</b></span>
<span>{chance(prospect, situation)}</span></span>\n"""
