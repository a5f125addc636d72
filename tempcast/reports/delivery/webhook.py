"""Posting each site's JSON."""

import ssl
from collections.abc import Iterable
from functools import partial

import httpx

from tempcast.core.errors import TempcastError
from tempcast.reports.delivery.sending import discreetly
from tempcast.settings import Secret

_PATIENCE = 10  # seconds
_HEADERS = {"Content-Type": "application/json"}


def post_all(url: Secret, documents: Iterable[str]) -> None:
    """Stop at the first failure. The next run posts them all again."""
    with httpx.Client(headers=_HEADERS, timeout=_PATIENCE, verify=ssl.create_default_context()) as client:
        for document in documents:
            reply = discreetly(partial(client.post, url.get_secret_value(), content=document))
            if isinstance(reply, Exception) or not reply.is_success:
                raise TempcastError(f"The webhook {_failure(reply)}. Check webhook_url and the service.")


def _failure(reply: httpx.Response | Exception) -> str:
    """In our own words, because an exception's text can hold the address."""
    if isinstance(reply, httpx.Response):
        return f"answered with status {reply.status_code}"
    if "CERTIFICATE_VERIFY_FAILED" in str(reply):
        return "has a certificate that cannot be verified"
    return "did not answer in time" if isinstance(reply, TimeoutError | httpx.TimeoutException) else "cannot be reached"
