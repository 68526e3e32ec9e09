"""All that makes up for moto's gaps. It would be wrong on AWS, so it applies only to a loopback endpoint."""

from __future__ import annotations

import uuid
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import TYPE_CHECKING, TypeVar

from gitstate.sdk import UNKNOWN, Desired, Live, Values
from gitstate_aws.errors import NotEmulated
from gitstate_aws.loopback import is_loopback

if TYPE_CHECKING:
    from gitstate_aws.client import Client, Reply

T = TypeVar("T")


def _is_emulated(api: Client) -> bool:
    return is_loopback(api.transport.endpoint)


def held(items: Iterable[T]) -> Iterator[T]:
    """A lazy listing of what an object holds. An emulator that lacks the call keeps no such things."""
    with suppress(NotEmulated):
        yield from items


def drops_new_bucket_tags(api: Client) -> bool:
    """S3 itself applies the create call's tags, so there an unmarked bucket is never ours."""
    return _is_emulated(api)


def drops_tags_of(api: Client, create: str) -> bool:
    """moto keeps a new identity's under an ARN that SES doesn't have, and ministack ignores the others'."""
    calls = "CreateEmailIdentity", "CreateFlowLogs", "CreateManagedPrefixList", "CreateStream"
    return _is_emulated(api) and create in calls


def keeps_deleted_cache(api: Client, group: Reply) -> bool:
    """moto lists a replication group as deleting for ever."""
    return _is_emulated(api) and group.get("Status") == "deleting"


def forgets_access_config(api: Client) -> bool:
    """moto has no such member in a cluster. On AWS, a cluster that shows none may need the update."""
    return _is_emulated(api)


def assumed_owner(key: Values, declarations: Iterable[Desired]) -> str | None:
    """For an emulator with nowhere to keep a mark: the owner that may have applied the key."""
    applied = (each for each in declarations if not each.untried)
    return next((d.owner for d in applied if all(v is UNKNOWN or v == key.get(n) for n, v in d.key.items())), None)


def frees_parameter_names_at_once(api: Client) -> bool:
    """SSM itself asks for 30 seconds between a delete and the name's next use."""
    return _is_emulated(api)


def queue_properties_to_repeat(api: Client, live: Live) -> Values:
    """moto drops a policy that a change doesn't repeat. On AWS, the one that was read may be a minute old."""
    policy = live.properties.get("policy")
    return {"policy": policy} if policy and _is_emulated(api) else {}


def record_creation_detour(api: Client, record: Reply) -> list[tuple[str, Reply]]:
    """moto refuses to create a record that it has ever had with the same values, so they go in over others.

    The CREATE stays in the transaction, which therefore still fails if anyone's record is there.
    """
    if not _is_emulated(api):
        return []
    return [("CREATE", record | {"HealthCheckId": str(uuid.uuid4())}), ("UPSERT", record)]


def garbles_cleared_user_data(api: Client) -> bool:
    """Once an instance's user data has been cleared, moto answers with text that is not base64."""
    return _is_emulated(api)


def runs_no_tasks(api: Client, service: Reply) -> bool:
    """moto leaves a deployment in progress for ever, and has no event to tell of it."""
    states = {each.get("rolloutState") for each in service.get("deployments", ())}
    return _is_emulated(api) and not service.get("events") and "FAILED" not in states


def cannot_list_authorizers(api: Client, routes: list[Reply]) -> bool:
    """moto fails that call, so it is made only where a route shows that there is one."""
    return _is_emulated(api) and not any(route.get("AuthorizerId") for route in routes)
