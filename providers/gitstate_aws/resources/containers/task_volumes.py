"""The volumes of a task definition."""

from __future__ import annotations

from collections.abc import Iterable
from operator import itemgetter

from gitstate.sdk import Field, Values
from gitstate_aws.casing import from_api, to_camel
from gitstate_aws.client import Reply
from gitstate_aws.fields import TEXT, list_of, number, one_of, present, record

_EFS = "efs_volume_configuration"
_SWITCH = one_of("ENABLED", "DISABLED")
_VOLUME = record(
    "name",
    name=TEXT,
    host_path=TEXT,
    efs_volume_configuration=record(
        "file_system_id",
        file_system_id=TEXT,
        root_directory=TEXT,
        transit_encryption=_SWITCH,
        transit_encryption_port=number(0, 65535),
        authorization_config=record(access_point_id=TEXT, iam=_SWITCH),
    ),
)


def _normalize(volumes: Iterable[Values]) -> list[Values]:
    return sorted((present({**each, _EFS: _set(each.get(_EFS, {}))}) for each in volumes), key=itemgetter("name"))


def _set(efs: Values) -> Values:
    """What differs from ECS's defaults."""
    members = {name: _set(value) if isinstance(value, dict) else value for name, value in efs.items()}
    return {name: value for name, value in members.items() if value not in ("/", "DISABLED", 0, {})}


FIELD = Field(
    list_of(_VOLUME), "What containers may mount. A name alone is scratch space.", default=[], normalize=_normalize
)


def parse(items: Iterable[Reply]) -> list[Values]:
    return _normalize(
        {
            "name": item["name"],
            "host_path": item.get("host", {}).get("sourcePath"),
            _EFS: from_api(item.get("efsVolumeConfiguration", {})),
        }
        for item in items
    )


def render(volumes: Iterable[Values], current: Iterable[Reply]) -> list[Reply]:
    """A volume that reads as declared stays as it is, so one of a kind that config can't describe is kept."""
    kept = {item["name"]: item for item in current}
    return [
        kept[volume["name"]]
        if volume["name"] in kept and parse([kept[volume["name"]]]) == [volume]
        else _render(volume)
        for volume in _normalize(volumes)
    ]


def _render(volume: Values) -> Reply:
    host = {"source_path": volume["host_path"]} if "host_path" in volume else None
    return dict(to_camel({"name": volume["name"], "host": host, _EFS: volume.get(_EFS)}))
