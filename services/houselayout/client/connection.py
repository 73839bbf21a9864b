"""Requests to a gateway, repeated while it or the network is away."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import httpx

from houselayout_shared.contracts.errors import CaptureRejected, HouseLayoutError, InvalidRequest

TIMEOUT = httpx.Timeout(120, connect=10)
PATIENCE_S = 1800
# A gateway that has never answered is more likely a wrong address than a bad connection.
FIRST_CONTACT_PATIENCE_S = 3
FIRST_WAIT_S = 0.25
LONGEST_WAIT_S = 10
PASSING_STATUSES = (408, 429, 502, 503, 504)
CAPTURES_FAULT = ("too_large", "too_many_files", "invalid_path", "duplicate_path")

Result = TypeVar("Result")


class Passing(Exception):
    """A failure that trying again may get past."""


class Connection:
    def __init__(self, url: str, key: str, on_wait: Callable[[], None] = lambda: None) -> None:
        if not url.startswith(("http://", "https://")):
            raise InvalidRequest("invalid_url", f"The service's address must start with http:// or https://: {url}")
        if not (key.isascii() and key.isprintable()):
            raise InvalidRequest("invalid_key", "HOUSELAYOUT_API_KEY holds characters that no key has.")
        self.url = url
        self.http = httpx.Client(base_url=url, headers={"Authorization": f"Bearer {key.strip()}"}, timeout=TIMEOUT)
        self._on_wait = on_wait
        self._abandoned = threading.Event()
        self.patience_s: float = FIRST_CONTACT_PATIENCE_S

    def request(self, method: str, path: str, **arguments: Any) -> httpx.Response:
        """Only for requests that are safe to repeat."""
        return self.patiently(lambda: self.checked(self.http.request(method, path, **arguments)))

    def patiently(self, action: Callable[[], Result]) -> Result:
        first_failure = None
        wait_s = FIRST_WAIT_S
        while True:
            try:
                return action()
            except (httpx.TransportError, Passing) as error:
                first_failure = first_failure or time.monotonic()
                if time.monotonic() - first_failure > self.patience_s:
                    raise HouseLayoutError(
                        "unreachable", f"Cannot reach {self.url} ({error}). Run the same command again to carry on."
                    ) from error
            self._on_wait()
            if self._abandoned.wait(wait_s):
                raise KeyboardInterrupt
            wait_s = min(2 * wait_s, LONGEST_WAIT_S)

    @contextmanager
    def abandoned_on_error(self) -> Iterator[None]:
        """Other threads stop trying too, so that Ctrl-C does not wait for them."""
        try:
            yield
        except BaseException:
            self._abandoned.set()
            raise

    def checked(self, response: httpx.Response) -> httpx.Response:
        self.patience_s = PATIENCE_S
        if response.is_success:
            return response
        response.read()
        code, detail = "http_error", f"{self.url} answered {response.status_code} {response.reason_phrase}."
        if response.headers.get("content-type") == "application/problem+json":
            code, detail = response.json()["code"], response.json()["detail"]
        if response.status_code in PASSING_STATUSES or code in ("wrong_digest", "upload_interrupted"):
            raise Passing(detail)
        if code == "unauthorized":
            detail = f"{self.url} does not accept the key in HOUSELAYOUT_API_KEY."
        elif response.status_code == httpx.codes.NOT_FOUND and response.url.path.endswith("/v1/uploads"):
            detail = f"{response.url} does not exist. HOUSELAYOUT_URL must be the gateway's address, without /v1."
        raise (CaptureRejected if code in CAPTURES_FAULT else HouseLayoutError)(code, detail)
