"""Reads and writes: what is retried, and which of gitstate's errors a refusal becomes."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, TypeVar

from gitstate.sdk import AlreadyExists, NotYet, ProviderError, Runtime, Uncertain, Values
from gitstate_aws import loopback
from gitstate_aws.availability import Silence, explained, not_emulated
from gitstate_aws.ec2_filters import only_matching
from gitstate_aws.errors import Absent, Failure, Fault

if TYPE_CHECKING:
    from gitstate_aws.transport import Transport

T = TypeVar("T")
Reply = dict[str, Any]

_THROTTLING_PATIENCE = 5
_TOKENS = {  # the parameter that asks for a later page, and what a reply may call its value
    "NextToken": ("NextToken",),
    "nextToken": ("nextToken",),
    "NextMarker": ("NextMarker",),
    "Marker": ("NextMarker", "Marker"),
    "ContinuationToken": ("NextContinuationToken",),
    "pageToken": ("nextPageToken",),
    "Token": ("NextToken",),
}
WORTH_A_PAGE = 10  # objects, for which `spot` reads one page of a listing


def batches(items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


@dataclass(frozen=True)
class Client:
    """Operations go by their API names, and a parameter that is `None` is left out.

    Error patterns are those of `Failure.match`. A refusal that fits `unless` gives an empty reply.
    """

    transport: Transport
    runtime: Runtime
    absent: Sequence[str] = ()
    passing: Mapping[str, float] = field(default_factory=dict)
    connect_seconds: float | None = None
    silence: Silence = field(default_factory=Silence)

    def first_contact(self, seconds: float) -> Client:
        """A client that gives up sooner on an endpoint it can't reach."""
        return replace(self, connect_seconds=min(seconds, self.runtime.lag))

    def read(self, operation: str, *, unless: Sequence[str] = (), **parameters: Any) -> Reply:
        answer = self._send(operation, parameters, write=False)
        if not isinstance(answer, Failure):
            filters = self.transport.service == "ec2" and (parameters.get("Filters") or parameters.get("Filter"))
            return only_matching(answer, filters) if filters else answer
        if answer.match(unless):
            return {}
        raise self._error(operation, explained(self.transport.boto, operation, answer))

    def get(self, operation: str, **parameters: Any) -> Reply:
        """The read that decides whether an object exists: its reply is empty if not."""
        return self.read(operation, unless=self.absent, **parameters)

    def pages(self, operation: str, **parameters: Any) -> Iterator[Reply]:
        read = partial(self.read, operation)
        if self.transport.can_page(operation):
            yield from self.transport.pages(operation, read, parameters)
            return
        # botocore has no paginator for many lists, and some of them give a token on their last page too.
        taken, sent = getattr(self.input_of(operation), "members", ()), {None, ""}
        name = next((each for each in _TOKENS if each in taken), None)
        while True:
            yield (page := read(**parameters))
            parts = [page, *(part for part in page.values() if isinstance(part, dict))]
            token = next((part[each] for part in parts for each in _TOKENS.get(name or "", ()) if each in part), None)
            if name is None or token in sent:
                return
            sent.add(token)
            parameters |= {name: token}

    def items(self, operation: str, member: str, **parameters: Any) -> list[Any]:
        """The list named `member`, from every page."""
        return [item for page in self.pages(operation, **parameters) for item in page.get(member, ())]

    def spot(
        self, names: Collection[str], operation: str, listed: Callable[[Reply], Iterable[str]], **parameters: Any
    ) -> set[str]:
        """Those of the names that a listing shows before it costs more than a tenth of the calls that it could save.

        It is a shortcut, which credentials may not allow. A name that is left out proves nothing, and must be read.
        """
        missing = set(names)
        with suppress(ProviderError):
            for page in islice(self.pages(operation, **parameters), len(missing) // WORTH_A_PAGE):
                missing.difference_update(listed(page))
                if not missing:
                    break
        return set(names) - missing

    def write(
        self, operation: str, *, unless: Sequence[str] = (), taken: Sequence[str] = (), **parameters: Any
    ) -> Reply:
        answer = self._send(operation, parameters, write=True)
        if not isinstance(answer, Failure):
            return answer
        if answer.match(unless):
            return {}
        if loopback.lacks(self.transport.boto, operation, answer):
            raise not_emulated(self.transport.boto, answer).error(self._name(operation))
        message = answer.describe(self._name(operation))
        if answer.fault is Fault.LOST:
            raise Uncertain(message, answer.remedy)
        if answer.match(taken):
            raise AlreadyExists(message)
        if pattern := answer.match(self.passing):
            raise NotYet(message, answer.remedy, self.passing[pattern])
        raise self._error(operation, answer)

    def write_within(self, quota: str, make_room: Callable[[], object], operation: str, **parameters: Any) -> None:
        """Add before removing, so that access has no gap, unless the error `quota` says that both don't fit."""
        if not self.write(operation, unless=[quota], **parameters):
            make_room()
            self.write(operation, **parameters)

    def accepted(self, operation: str, values: Values) -> Reply:
        """Those of a description's members that a call takes, for a call that resets whatever it is not given."""
        members = self.input_of(operation).members
        return {name: value for name, value in values.items() if name in members}

    def input_of(self, operation: str) -> Any:
        """botocore's model of the call's parameters."""
        return self.transport.boto.meta.service_model.operation_model(operation).input_shape

    def _send(self, operation: str, parameters: Values, write: bool) -> Reply | Failure:
        parameters = {name: value for name, value in parameters.items() if value is not None}
        lag = self.runtime.lag

        def seconds(failure: Failure) -> float:
            usual = lag if write else self.silence.seconds(self.transport, lag)
            return {
                Fault.THROTTLED: lag * _THROTTLING_PATIENCE,
                Fault.UNREACHABLE: usual if self.connect_seconds is None else self.connect_seconds,
                Fault.LOST: 0 if write else usual,
            }.get(failure.fault if write else explained(self.transport.boto, operation, failure).fault, 0)

        def attempt() -> Reply | Failure:
            if write:
                self.runtime.before_write()
            return self.transport.send(operation, parameters)

        start = self.runtime.now()
        for _ in self.runtime.attempts(lag * _THROTTLING_PATIENCE):
            answer = self.transport.window.through(attempt)
            if not isinstance(answer, Failure) or self.runtime.now() - start >= seconds(answer):
                break
        if not write:
            self.silence.note(
                self.transport,
                explained(self.transport.boto, operation, answer) if isinstance(answer, Failure) else answer,
            )
        return answer

    def _error(self, operation: str, failure: Failure) -> ProviderError:
        if failure.match(self.absent):
            return Absent(failure.describe(self._name(operation)))
        return failure.error(self._name(operation))

    def _name(self, operation: str) -> str:
        return f"{self.transport.service}:{operation}"
