"""JSON over HTTP, with a token that goes nowhere else."""

from __future__ import annotations

import itertools
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

from gitstate.diagnostics import Failure, error

_SECONDS = 60
_PAGE = 100  # the most that either host gives


@dataclass(frozen=True)
class Api:
    token: str = field(repr=False)
    grant: str  # how to give the token what it needs
    header: str = "Authorization"
    scheme: str = "Bearer "

    def call(self, method: str, url: str, body: Any = None) -> Any:
        return self._exchange(method, url, body)[0]

    def pages(self, url: str) -> Iterator[Any]:
        for page in itertools.count(1):
            items, links = self._exchange("GET", f"{url}?per_page={_PAGE}&page={page}")
            yield from items
            if not items or 'rel="next"' not in links:
                return

    def _exchange(self, method: str, url: str, body: Any = None) -> tuple[Any, str]:
        headers = {"Content-Type": "application/json", "Accept": "application/json", "User-Agent": "gitstate"}
        remedy = ""
        try:
            request = Request(url, None if body is None else json.dumps(body).encode(), headers, method=method)
            request.add_unredirected_header(self.header, self.scheme + self.token.strip())
            with urlopen(request, timeout=_SECONDS) as response:
                return json.load(response), response.headers.get("Link", "")
        except HTTPError as refusal:
            cause, remedy = f"{refusal.code} {refusal.reason}", self.grant if refusal.code in (401, 403, 404) else ""
        except (OSError, HTTPException, json.JSONDecodeError) as problem:
            cause = str(problem)
        except ValueError:  # its message would quote the header
            cause = "the token or the address is malformed"
        raise Failure(error("ci_api", f"{method} {url} failed: {cause}.", remedy))


@contextmanager
def expecting(what: str) -> Iterator[None]:
    """Around code that picks fields from a host's JSON."""
    try:
        yield
    except (KeyError, TypeError, ValueError) as problem:
        raise Failure(error("ci_api", f"{what} is not in the form expected: {problem!r}")) from None
