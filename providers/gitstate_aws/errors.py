"""The ways in which a call fails, and how each is worded."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from enum import Enum, auto

from gitstate.sdk import NotYet, ProviderError, Unavailable

DENIED = {"403", "AccessDenied", "AccessDeniedException", "AuthorizationError", "UnauthorizedOperation"}
NOT_SIGNED_UP = {"OptInRequired", "SubscriptionRequiredException"}
NO_SUCH_CALL = {"InvalidAction", "UnknownOperationException"}
_BAD_CREDENTIALS = {
    "AuthFailure",
    "ExpiredToken",
    "ExpiredTokenException",
    "InvalidAccessKeyId",
    "InvalidClientTokenId",
    "SignatureDoesNotMatch",
    "UnrecognizedClientException",
}
_WEB_PAGE = re.compile(r"\s*(<\?xml[^>]*>\s*)?<(!doctype html|html|head|body)\b", re.IGNORECASE)
_TITLE = re.compile(r"<title[^>]*>([^<]{1,100})", re.IGNORECASE)


class Absent(NotYet):
    """The API says that the object itself doesn't exist. Just after a create, that passes."""


class NotEmulated(Unavailable):
    """The emulator on loopback doesn't implement the call."""


class Fault(Enum):
    REFUSED = auto()
    THROTTLED = auto()
    UNREACHABLE = auto()  # nothing was sent
    LOST = auto()  # it was sent, and the outcome is unknown
    UNAVAILABLE = auto()  # the region or the account has no such API
    NOT_EMULATED = auto()
    SETUP = auto()  # credentials or SDK settings


@dataclass(frozen=True)
class Failure:
    fault: Fault
    code: str
    message: str
    reason: str = ""  # why there is no such API

    def match(self, patterns: Iterable[str]) -> str | None:
        """The first that fits: `Code`, or `Code:words in the message` where one code has many causes."""
        for pattern in patterns:
            code, _, words = pattern.partition(":")
            if self.fault is Fault.REFUSED and code == self.code and words.lower() in self.message.lower():
                return pattern
        return None

    def describe(self, call: str) -> str:
        return ": ".join(filter(None, [f"{call} failed", self.code, _in_brief(self.message)]))

    def error(self, call: str) -> ProviderError:
        kinds = {Fault.UNAVAILABLE: Unavailable, Fault.NOT_EMULATED: NotEmulated}
        return kinds.get(self.fault, ProviderError)(self.describe(call), self.remedy)

    @property
    def remedy(self) -> str:
        if self.code in _BAD_CREDENTIALS:
            return "Renew the AWS credentials, and check that the region is enabled for the account."
        if self.fault is Fault.SETUP:
            return "Check the AWS_* variables and the profile. For single sign-on, run `aws sso login`."
        if self.code in DENIED:
            return (
                "Allow this call for the credentials. `gitstate types TYPE` lists what each type needs, and"
                " `gitstate types --policy --for plan|apply|discover` all that a command does."
            )
        return {
            Fault.THROTTLED: "Run again, with a lower --parallelism if it keeps happening.",
            Fault.UNREACHABLE: "Check the network, the region's name and AWS_ENDPOINT_URL.",
            Fault.LOST: "Run again.",
        }.get(self.fault, self.reason)


def _in_brief(message: str) -> str:
    """botocore gives a proxy's or an emulator's whole error page as the message."""
    if not _WEB_PAGE.match(message):
        return message
    title = _TITLE.search(message)
    return "the endpoint answered with a web page" + (f" ({' '.join(title[1].split())})" if title else "")
