"""The cdsapi client, with bounds on its patience, plain errors, and the key kept out of every message."""

import logging
import re
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import cdsapi
import requests
from ecmwf.datastores.processing import DownloadError, LinkError, ProcessingFailedError

from tempcast.core import clock
from tempcast.core.errors import TempcastError
from tempcast.sources.history.cds.orders import Order

WEBSITE = "https://cds.climate.copernicus.eu"
ATTEMPTS = 3
PAUSE = 2.0  # seconds between attempts, and between the first looks at a job

_LONGEST_PAUSE = 30
_TIMEOUT = 30
_SET_UP = (
    f"Copy your token from {WEBSITE}/profile into ~/.cdsapirc as the line `key: TOKEN`, or set CDSAPI_KEY. "
    "`--source open-meteo` needs no key."
)

log = logging.getLogger(__name__)
logging.getLogger("multiurl").addHandler(logging.NullHandler())  # or it prints each failed attempt


class JobFailed(TempcastError):
    """This job will never deliver, though another may."""


class NotYetAvailable(JobFailed):
    """The dataset does not reach the days that were asked for."""


class StillQueued(TempcastError):
    """The job has not finished in the time allowed."""


class Service:
    def __init__(self, url: str | None, *, retry: bool) -> None:
        url, self._key, verify = _credentials(url)
        with warnings.catch_warnings(action="ignore"):  # an outage shows again in the first real call
            self._client = cdsapi.Client(
                url=url.rstrip("/"),
                key=self._key,
                verify=verify,
                timeout=_TIMEOUT,
                retry_max=ATTEMPTS if retry else 1,
                sleep_max=PAUSE,
                wait_until_complete=False,
                quiet=True,
                progress=False,
                warning_callback=self._pass_on,
                error_callback=self._pass_on,
                debug_callback=lambda *_: None,  # the first of these holds the key
            )

    def submit(self, order: Order) -> Any:
        with self._explained():
            return self._client.retrieve(order.dataset, order.inputs)

    def find(self, job_id: str) -> Any:
        with self._explained():
            return self._client.client.get_remote(job_id)

    def collect(self, job: Any, target: Path, seconds: float) -> None:
        """Wait at most so long for a job, then download its result."""
        deadline, pause = clock.now() + seconds, PAUSE
        with self._explained():
            while not job.results_ready:
                if (left := deadline - clock.now()) <= 0:
                    raise StillQueued("Copernicus is still working on the request. The next fetch collects it.")
                time.sleep(min(pause, left))
                pause = min(pause * 1.5, _LONGEST_PAUSE)
            job.download(str(target))

    def _pass_on(self, message: object) -> None:
        log.info("Copernicus says: %s", self._presentable(message))

    def _presentable(self, message: object) -> str:
        return " ".join(str(message).replace(self._key, "***").split())[:400].rstrip(".")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        """No cause is chained, so that a traceback cannot show a reply that quotes the key."""
        try:
            yield
        except requests.HTTPError as error:
            status = getattr(error.response, "status_code", 0)
            raise _refusal(status, self._presentable(str(error).partition("\n")[2] or f"status {status}")) from None
        except (ProcessingFailedError, DownloadError) as error:
            raise _refusal(400, self._presentable(error)) from None
        except LinkError, LookupError, AssertionError, TypeError, requests.JSONDecodeError:
            raise JobFailed(f"The reply is not a Climate Data Store's. Check that its URL is {WEBSITE}/api.") from None
        except requests.RequestException as error:
            raise TempcastError(
                f"Cannot reach the Climate Data Store ({type(error).__name__}). Check the connection, and the URL "
                "in ~/.cdsapirc or the setting cds_url. The next fetch carries on from here."
            ) from None


def _credentials(url: str | None) -> tuple[str, str, bool]:
    """As cdsapi finds them, except that the URL may be left out."""
    for candidate in (url, url or f"{WEBSITE}/api"):
        with suppress(Exception):  # cdsapi raises nothing more specific
            url, key, verify = cdsapi.api.get_url_key_verify(candidate, None, None)
            break
    else:
        raise TempcastError(f"No key for the Copernicus Climate Data Store was found. {_SET_UP}")
    if not re.fullmatch(r"[\w.~+/=-]+", key.strip(), re.ASCII):
        fault = "has the retired form UID:KEY" if ":" in key else "is empty, or holds spaces, quotes or the like"
        raise TempcastError(f"The key for the Climate Data Store {fault}. {_SET_UP}")
    return str(url), key.strip(), verify


def _refusal(status: int, reason: str) -> TempcastError:
    if status == 403 and "licen" in reason.lower():
        return TempcastError(
            f"The dataset's licence is not accepted yet ({reason}). Log in at {WEBSITE}, accept the terms "
            "at the foot of the dataset's Download tab, and fetch again."
        )
    if status == 403 and "cost limits" in reason.lower():
        return TempcastError(f"The request is too large ({reason}). Fetch a shorter period with --from and --to.")
    if status in (401, 403):
        return TempcastError(f"The Climate Data Store rejected the key ({reason}). {_SET_UP}")
    if status in (408, 429) or status >= 500:
        return TempcastError(f"The Climate Data Store is busy or down ({reason}). The next fetch carries on from here.")
    if re.search("available yet|not yet available|no data is available", reason, re.IGNORECASE):
        return NotYetAvailable(f"Copernicus has nothing for this period ({reason}). Choose an earlier --from.")
    return JobFailed(f"Copernicus could not deliver ({reason}). Fetch again later, or try the other --cds-dataset.")
