"""Tells an API that isn't there from one that has failed, so that a scan of every service stays quick."""

from __future__ import annotations

import socket
from dataclasses import replace
from typing import Any
from urllib.parse import urlsplit

from gitstate_aws import loopback
from gitstate_aws.errors import NO_SUCH_CALL, NOT_SIGNED_UP, Failure, Fault

_BRIEF_SECONDS = 1


class Silence:
    """Once a read has waited in vain, reads wait only briefly for services that have never answered either."""

    def __init__(self) -> None:
        self._answered: set[object] = set()
        self._was_in_vain = False

    def seconds(self, transport: object, lag: float) -> float:
        return min(lag, _BRIEF_SECONDS) if self._was_in_vain and transport not in self._answered else lag

    def note(self, transport: object, answer: object) -> None:
        if isinstance(answer, Failure) and answer.fault in (Fault.UNREACHABLE, Fault.LOST):
            self._was_in_vain = True
        else:
            self._answered.add(transport)


def explained(boto: Any, operation: str, failure: Failure) -> Failure:
    """A read's failure. The reasons name no call, so that all the types with one cause share a line."""
    if loopback.lacks(boto, operation, failure):
        return not_emulated(boto, failure)
    if failure.code in NOT_SIGNED_UP:
        reason = "The account isn't signed up for the service."
    elif failure.code in NO_SUCH_CALL:
        reason = not_offered(boto)
    else:
        return failure
    return replace(failure, fault=Fault.UNAVAILABLE, reason=reason)


def not_emulated(boto: Any, failure: Failure) -> Failure:
    reason = f"The emulator at {boto.meta.endpoint_url} doesn't implement the API."
    return replace(failure, fault=Fault.NOT_EMULATED, reason=reason)


def not_offered(boto: Any) -> str:
    return f"AWS doesn't offer the API in {boto.meta.region_name}."


def has_no_endpoint(session: Any, boto: Any, error: BaseException | None) -> bool:
    """It takes both signs: a name can fail to resolve for a moment, and botocore's list can be out of date."""
    while error and not isinstance(error, socket.gaierror):
        error = error.__cause__ or error.__context__
    meta, host = boto.meta, urlsplit(boto.meta.endpoint_url).hostname or ""
    partitions = {each["partition"]: each for each in session.get_data("endpoints")["partitions"]}
    if not error or not (partition := partitions.get(meta.partition)):
        return False
    service = partition["services"].get(meta.service_model.endpoint_prefix, {})
    is_listed = "partitionEndpoint" in service or meta.region_name in service.get("endpoints", ())
    # An endpoint of the user's own says nothing of AWS, and nor does a list that lacks the whole region.
    return not is_listed and meta.region_name in partition["regions"] and host.endswith(f".{partition['dnsSuffix']}")
