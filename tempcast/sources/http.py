"""HTTP GET with bounds on time, size and retries, whose failures say what went wrong."""

import logging
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

lazy import httpx
lazy import stamina

from tempcast.plugin.source import ServiceError, Unavailable

LARGEST_REPLY = 50_000_000  # bytes; the list of all airports is about a tenth of this
_LONGEST_CONNECT = 5  # seconds
_LONGEST_REASON = 300  # characters

# Without a handler, Python would print stamina's bare "retry_scheduled" at every retry.
logging.getLogger("stamina").addHandler(logging.NullHandler())


@dataclass(frozen=True)
class Effort:
    attempts: int
    seconds: float  # for one attempt; and none starts after this long

    @classmethod
    def given(cls, patience: int) -> Effort:
        return cls(3, 60) if patience else cls(2, 15)


@dataclass(frozen=True)
class Service:
    """A subclass adds how its service takes a key and words its errors."""

    name: str
    url: str
    effort: Effort
    key: str = field(default="", repr=False)
    pace: Callable[[], None] = field(default=lambda: None)  # called before each attempt

    def get[T](self, query: Mapping[str, Any], parse: Callable[[bytes], T]) -> T:
        """Download and parse a reply. `parse` raises ValueError on one that is not what was asked for."""
        for attempt in stamina.retry_context(
            on=lambda error: isinstance(error, ServiceError) and error.passing,
            attempts=self.effort.attempts,
            timeout=self.effort.seconds,
            wait_initial=1.0 if self.effort.attempts > 2 else 0.2,
            wait_jitter=0.2,
        ):
            with attempt:
                self.pace()
                body = self._download(query)
                try:
                    parsed = parse(body)
                except ValueError as error:
                    raise self._garbled(str(error)) from None
        return parsed

    def headers(self) -> dict[str, str]:
        return {}

    def reason(self, body: str) -> str:
        """The explanation in an error's body."""
        return body.strip()

    def refusal(self, status: int, said: str) -> ServiceError:
        """The error for a reply that is not a 200, with what to do about it."""
        if status in (408, 429, 502, 503, 504):
            return Unavailable(f"{said} Try again later.", passing=True)
        if status >= 500:
            return ServiceError(f"{said} Try again later.", passing=True)
        return ServiceError(f"{said} Check the settings; `tempcast check-services` tries each service.")

    def _download(self, query: Mapping[str, Any]) -> bytes:
        if not (self.key.isascii() and self.key.isprintable()):
            raise Unavailable(f"The key for {self.name} holds characters that no key has. Copy it again.")
        seconds, body = self.effort.seconds, bytearray()
        deadline = time.monotonic() + seconds
        timeout = httpx.Timeout(seconds, connect=min(seconds, _LONGEST_CONNECT))
        try:
            url = httpx.URL(self.url).copy_merge_params(query)
            with _client().stream("GET", url, headers=self.headers(), timeout=timeout) as response:
                for part in response.iter_bytes():
                    body += part
                    if len(body) > LARGEST_REPLY:
                        raise ServiceError(f"{self.name} sent over {LARGEST_REPLY // 10**6} MB. Check its URL setting.")
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("the reply was too slow")
        except httpx.InvalidURL, httpx.UnsupportedProtocol:
            raise Unavailable(f"The URL setting for {self.name} is not an http or https address.") from None
        except httpx.RemoteProtocolError, httpx.DecodingError:
            raise self._garbled("a broken or cut-off reply") from None
        except httpx.TransportError as error:
            cause = "it timed out" if isinstance(error, httpx.TimeoutException) else error
            message = f"Cannot reach {self.name} at {url.host}: {cause}. Check the network, or try again later."
            raise Unavailable(message, passing=True) from None
        if response.status_code != httpx.codes.OK:
            raise self.refusal(response.status_code, self._said(response.status_code, bytes(body)))
        if _is_page(bytes(body[:100])):
            advice = "Check for a proxy or a login page in between, or try again later."
            raise Unavailable(f"{self.name} sent a web page instead of data. {advice}", passing=True)
        return bytes(body)

    def _garbled(self, what: str) -> ServiceError:
        return ServiceError(f"{self.name} sent {self._quotable(what)} instead of data. Try again later.", passing=True)

    def _said(self, status: int, body: bytes) -> str:
        reason = "" if _is_page(body) else self._quotable(self.reason(body.decode(errors="replace")))
        return f"{self.name} answered {status}: {reason.rstrip('.') or httpx.codes.get_reason_phrase(status)}."

    def _quotable(self, text: str) -> str:
        """A service's words as one short line, without the key and without codes that a terminal would act on."""
        text = text.replace(self.key, "[key]") if self.key else text
        return "".join(letter if letter.isprintable() else " " for letter in text[:_LONGEST_REASON])


@cache
def _client() -> httpx.Client:
    """One for the process, so that connections are reused. It follows no redirect, which could carry a key away."""
    return httpx.Client(headers={"User-Agent": "tempcast"})


def _is_page(body: bytes) -> bool:
    return body[:100].lstrip().startswith(b"<")
