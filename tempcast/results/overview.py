"""What a site's page shows."""

from dataclasses import dataclass

from tempcast.core.site import Site
from tempcast.core.situation import Situation
from tempcast.core.summary import Issued
from tempcast.results.verification import Verification
from tempcast.verification.description import Description
from tempcast.verification.recent import Latest


@dataclass(frozen=True)
class Overview:
    verification: Verification
    situation: Situation
    explained: list[Issued]  # the newest forecasts that have attention weights
    latest: Latest | None  # the main model's last forecasts, and what happened
    description: Description | None

    @property
    def site(self) -> Site:
        return self.verification.site
