"""The mix as each tool's config: one block for each object, with the same properties."""

from __future__ import annotations

import json
from typing import Any

import yaml

from benchmarks.mix import REGION, Item

_KEYED_BY_TAGS = ("vpc", "subnet")


def gitstate_yaml(items: list[Item]) -> str:
    resources = {}
    for item in items:
        properties = dict(item.facts)
        key: dict[str, Any] = {"tags": {"Name": item.name}} if item.kind in _KEYED_BY_TAGS else {"name": item.name}
        if vpc := properties.pop("vpc", None):
            (key if item.kind == "security_group" else properties)["vpc_id"] = f"${{{{ resources.{_label(vpc)}.id }}}}"
        resources[_label(item.name)] = {"type": f"aws.{item.kind}", "key": key, "properties": properties}
    config = {"version": 1, "project": "bench", "providers": {"aws": {"region": REGION}}, "resources": resources}
    return yaml.safe_dump(json.loads(json.dumps(config)), sort_keys=False)  # through JSON, so that nothing is an alias


def main_tf(items: list[Item]) -> str:
    provider = {"region": REGION, "s3_use_path_style": True, "skip_metadata_api_check": True}
    return "\n".join([_block('provider "aws"', _arguments(provider)), *map(_resource, items)]) + "\n"


def _resource(item: Item) -> str:
    values, lines = dict(item.facts), []
    if item.kind in _KEYED_BY_TAGS:
        values["tags"] = {"Name": item.name}
    else:
        values["bucket" if item.kind == "s3_bucket" else "name"] = item.name
    if vpc := values.pop("vpc", None):
        lines.append(f"vpc_id = aws_vpc.{_label(vpc)}.id")
    if "assume_role_policy" in values:
        values["assume_role_policy"] = json.dumps(values["assume_role_policy"])
    lines += [_block("ingress", _arguments(rule)) for rule in values.pop("ingress", ())]
    return _block(f'resource "aws_{item.kind}" "{_label(item.name)}"', [*_arguments(values), *lines])


def _block(head: str, lines: list[str]) -> str:
    return "\n".join([f"{head} {{", *lines, "}"])


def _arguments(values: dict[str, Any]) -> list[str]:
    return [f"{name} = {json.dumps(value)}" for name, value in values.items()]


def _label(name: str) -> str:
    return name.replace("-", "_")
