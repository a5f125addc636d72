"""What a site's page shows."""

from dataclasses import dataclass

from tempcast.core.site import Site
from tempcast.core.summary import Issued
from tempcast.results.verification import Verification
from tempcast.verification.description import Description
from tempcast.verification.truth import Truth


@dataclass(frozen=True)
class Overview:
    verification: Verification
    latest: Issued | None  # of the main model, unless it missed the last round
    explained: list[Issued]  # the newest forecasts that have attention weights
    truth: Truth
    description: Description | None

    @property
    def site(self) -> Site:
        return self.verification.site
