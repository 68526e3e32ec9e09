"""The throwaway state: for each object, just enough that Terraform can read the rest."""

from __future__ import annotations

import json
import uuid
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from gitstate.config.terraform.providers import BlockName
from gitstate.sdk import Values
from gitstate.terraform.process.plan_json import Instance


@dataclass(frozen=True)
class Seed:
    instance: Instance
    attributes: Values
    dependencies: Collection[str] = ()
    create_before_destroy: bool = False
    tainted: bool = False
    replaced: bool = False  # as if it were tainted, but with its last provisioner


def values_in(text: bytes) -> dict[tuple[object, ...], Values]:
    """The attributes that Terraform has put in a state, by each instance's `place`."""
    return {place: each["attributes"] for place, each in instances_in(json.loads(text))}


def tainted_in(text: bytes) -> set[tuple[object, ...]]:
    return {place for place, each in instances_in(json.loads(text)) if each.get("status") == "tainted"}


def instances_in(state: Values) -> Iterator[tuple[tuple[object, ...], dict[str, Any]]]:
    for resource in state["resources"]:
        for each in resource["instances"] if resource["mode"] == "managed" else ():
            if "deposed" not in each:
                yield (resource.get("module", ""), resource["type"], resource["name"], each.get("index_key")), each


def state_text(seeds: Sequence[Seed]) -> str:
    resources: dict[tuple[str, str, str], dict[str, Any]] = {}
    for seed in seeds:
        each = seed.instance
        block = BlockName.of(each.provider)
        provider = ".".join(filter(None, [block.module, f'provider["{each.source}"]', block.alias]))
        empty = {"mode": "managed", "type": each.type, "name": each.name, "instances": []}
        empty |= ({} if block.key else {"provider": provider}) | ({"module": each.module} if each.module else {})
        secret = [name for name, marks in (each.sensitive or {}).items() if marks is True]
        resources.setdefault((each.module, each.type, each.name), empty)["instances"].append(
            {
                **({} if each.index is None else {"index_key": each.index}),
                **({"status": "tainted"} if seed.tainted else {}),
                **({"provider": provider + block.key} if block.key else {}),
                "schema_version": each.schema_version,
                "attributes": seed.attributes,
                "sensitive_attributes": [[{"type": "get_attr", "value": name}] for name in secret],
                "dependencies": sorted(seed.dependencies),
                "create_before_destroy": seed.create_before_destroy,
            }
        )
    header = {"version": 4, "terraform_version": "1.4.0", "serial": 1, "lineage": str(uuid.uuid4())}
    return json.dumps({**header, "outputs": {}, "resources": list(resources.values())})
