"""Whether imported values belong in a site's history: the same source, the same place, the same unit."""

import logging

from tempcast.core import quality
from tempcast.core.arrays import known_mean
from tempcast.core.clock import DAY, Hour
from tempcast.core.errors import TempcastError
from tempcast.core.history import History
from tempcast.core.site import Origin, Site, distance_km, wrap_longitude

_JOINT = 2 * DAY  # the hours on each side over which a new file is compared with the history
_ELSEWHERE_KM = 50  # a reanalysis names its cell, which is nearer than this
_SAME_CELL_KM = 1
_OTHER_UNIT = 15  # °C between two such means: rare in weather, and usual when °C and °F are confused

log = logging.getLogger(__name__)


def check_origin(held: Origin | None, new: Origin | None) -> None:
    if not (held and new):
        return
    # Grid files name their product more or less exactly, so there the cell decides.
    if held.distance_km is not None and new.distance_km is not None:
        same = abs(held.distance_km - new.distance_km) <= _SAME_CELL_KM
    else:
        same = held.description == new.description
    if not same:
        raise TempcastError(
            f"The site's history is from {held.description}, and {new.description} would blur its scores. "
            "Use a new --site."
        )


def check_place(site: Site, place: tuple[float, float], *, insisted: bool) -> None:
    km = distance_km(site.latitude, site.longitude, place[0], wrap_longitude(place[1]))
    if km > _ELSEWHERE_KM:
        fact = f"for {place[0]:g}, {place[1]:g}, which is {km:,.0f} km from {site.name}"
        if not insisted:
            raise TempcastError(f"it is {fact}. Use a new --site, or insist by giving the site's --lat and --lon.")
        log.warning("A file says that it is %s.", fact)


def check_level(held: History, new: History, start: Hour) -> None:
    """A logger can be switched to another unit while its header stays the same."""
    before = known_mean(quality.screened(held.between(start - _JOINT, start + _JOINT))["t2m"])
    after = known_mean(quality.screened(new.between(start, start + _JOINT))["t2m"])
    if (step := abs(before - after)) > _OTHER_UNIT:
        raise TempcastError(
            f"In the unit that was given before, these temperatures are {step:.0f} °C off the stored ones. "
            "Say which unit they are in, with --unit t2m=degC or --unit t2m=degF."
        )
