"""Direct calls to a type, for the promises that no run of the command line would show to be broken."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any
from unittest import mock

from gitstate.sdk import Live, NotYet, ProviderError, Query, ResourceType, Values
from gitstate.sdk.testing.metadata import implements
from gitstate.sdk.testing.project import require


@contextmanager
def calls_to(kind: type[ResourceType], method: str) -> Iterator[list[Any]]:
    """Each call's arguments, starting with the instance, which stays connected."""
    with mock.patch.object(kind, method, autospec=True, side_effect=getattr(kind, method)) as spy:
        calls: list[Any] = []
        yield calls
        calls += [call.args for call in spy.call_args_list]


def found_by_key(api: ResourceType, key: Values) -> Live:
    query = Query(key, frozenset(api.properties))
    answers = api.find([query, query])
    counts = [len(lives) for lives in answers]
    require(
        counts == [1, 1], f"`find` must give a list for each query. Asked twice for {key}, it gave {counts} objects."
    )
    live = answers[0][0]
    outputs = {**live.outputs, "id": live.id}
    for name, value in api.predict(key).items():
        if name in outputs:
            require(value == outputs[name], f"`predict` gives `{name}` as {value!r}, and `find` as {outputs[name]!r}.")
    return live


def scan_finds(api: ResourceType, live: Live) -> None:
    queries = list(api.scan())
    ids = [each.id for lives in (api.find(queries) if queries else ()) for each in lives]
    require(live.id in ids, f"By its key, `find` gives the id {live.id!r}. By the queries of `scan`, it gives {ids}.")


def failed_reads_raise(api: ResourceType, key: Values, outage: AbstractContextManager[object]) -> None:
    reads: dict[str, Callable[[], object]] = {"find": lambda: api.find([Query(key)])}
    if implements(type(api), "scan"):
        reads["scan"] = lambda: list(api.scan())
    with outage:
        for method, read in reads.items():
            try:
                answer = read()
            except ProviderError:
                continue
            except Exception as error:
                raise AssertionError(f"In an outage, `{method}` must raise ProviderError, not {error!r}.") from error
            raise AssertionError(
                f"In an outage, `{method}` gave {answer!r}. It must raise ProviderError: "
                "a failed read that passes for absence makes duplicates and hides orphans."
            )


def deletes_again(api: ResourceType, live: Live, force: bool) -> None:
    try:
        with suppress(NotYet):  # gitstate then reads again, and sees that it is gone
            api.delete(live, force)
    except Exception as error:
        complaint = f"`delete` of an object that is gone raised {error!r}. Someone else may delete it first."
        raise AssertionError(complaint) from error
