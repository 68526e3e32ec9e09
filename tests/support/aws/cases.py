"""The sweep's cases, one file for each type. docs/aws-tests.md has the format."""

from dataclasses import dataclass, field, fields
from functools import cache
from pathlib import Path

import yaml

from gitstate.sdk.testing import Sweep

FOLDER = Path(__file__).parents[2] / "providers" / "aws" / "sweep"
EMULATORS = ("moto", "ministack")
CHECKS = [check for check in Sweep.CHECKS if check != "metadata"]


@dataclass(frozen=True)
class AwsCase:
    common: dict  # the keys that every provider's cases have
    reads: dict
    exists: str | None = None
    tags: str | None = None
    listed_as: str | None = None
    setup: list = field(default_factory=list)
    stubbed: list = field(default_factory=list)
    emulators: list = field(default_factory=lambda: ["moto"])
    lacks: dict = field(default_factory=dict)
    costs: str | None = None
    account_wide: str | None = None
    unique: list = field(default_factory=list)

    def checks_on(self, server):
        return [check for check in CHECKS if check not in self.lacks.get(server, ())]

    def common_on(self, server, kind):
        """Without the properties that the server lacks, and the expectations that mention another word of `lacks`."""
        lacking = set(self.lacks.get(server, ())) - set(CHECKS)
        names = lacking & set(kind.properties)

        def values(given):
            return {name: value for name, value in given.items() if name not in names}

        def seen(expected):
            return {path: value for path, value in expected.items() if not any(w in path for w in lacking - names)}

        case = self.common
        return (
            {"labels": "tags" if "tags" in values(kind.properties) else None}
            | case
            | {
                "base": values(case.get("base", {})),
                "steps": [
                    step | {"set": values(step["set"]), "see": seen(step["see"])}
                    for step in case.get("steps", ())
                    if values(step["set"])
                ],
                "variants": [
                    variant | {"see": seen(variant["see"])}
                    for variant in case.get("variants", ())
                    if not names & set(variant.get("properties", ()))
                ],
                "dropped": seen(case.get("dropped", {})),
                "apart": [*case.get("apart", ()), *self.stubbed],
            }
        )


def file_of(type_name):
    return FOLDER / f"{type_name.removeprefix('aws.')}.yaml"


def case_from(text):
    data = yaml.load(text, yaml.CSafeLoader)
    ours = {each.name: data.pop(each.name) for each in fields(AwsCase) if each.name in data}
    return AwsCase(data, **ours)


@cache
def case_of(type_name):
    return case_from(file_of(type_name).read_text(encoding="utf-8"))
