"""The throwaway state: for each object, just enough that Terraform can read the rest."""

from __future__ import annotations

import json
import uuid
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from gitstate.sdk import Values
from gitstate.terraform.process.plan_json import Instance


@dataclass(frozen=True)
class Seed:
    instance: Instance
    attributes: Values
    dependencies: Collection[str] = ()
    create_before_destroy: bool = False


def values_in(text: bytes) -> dict[tuple[object, ...], Values]:
    """The attributes that Terraform has put in a state, by each instance's `place`."""
    return {
        (resource.get("module", ""), resource["type"], resource["name"], each.get("index_key")): each["attributes"]
        for resource in json.loads(text)["resources"]
        if resource["mode"] == "managed"
        for each in resource["instances"]
        if "deposed" not in each
    }


def state_text(seeds: Sequence[Seed]) -> str:
    resources: dict[tuple[str, str, str], dict[str, Any]] = {}
    for seed in seeds:
        each = seed.instance
        _, dot, alias = each.provider.partition(".")
        empty = {"mode": "managed", "type": each.type, "name": each.name, "instances": []}
        empty |= {"provider": f'provider["{each.source}"]{dot}{alias}'} | (
            {"module": each.module} if each.module else {}
        )
        secret = [name for name, marks in (each.sensitive or {}).items() if marks is True]
        resources.setdefault((each.module, each.type, each.name), empty)["instances"].append(
            {
                **({} if each.index is None else {"index_key": each.index}),
                "schema_version": each.schema_version,
                "attributes": seed.attributes,
                "sensitive_attributes": [[{"type": "get_attr", "value": name}] for name in secret],
                "dependencies": sorted(seed.dependencies),
                "create_before_destroy": seed.create_before_destroy,
            }
        )
    header = {"version": 4, "terraform_version": "1.4.0", "serial": 1, "lineage": str(uuid.uuid4())}
    return json.dumps({**header, "outputs": {}, "resources": list(resources.values())})
