"""The ledger of every name that config can write for an AWS type. `make extracts` adds to it, and nothing takes away.

A line has a type and a place in it, and then the names there.
"""

from collections import defaultdict
from pathlib import Path

from gitstate_aws import AwsProvider

LEDGER = Path(__file__).with_name("names.txt")


def today():
    names = defaultdict(set)

    def walk(place, schema):
        for inner in (schema.get("items"), schema.get("additionalProperties")):
            if isinstance(inner, dict):
                walk(place, inner)
        for name, inner in schema.get("properties", {}).items():
            names[place].add(name)
            walk(f"{place}.{name}", inner)

    for kind in AwsProvider.types:
        names[f"{kind.name} outputs"] |= {"id", *kind.outputs}
        for part in ("key", "properties"):
            walk(f"{kind.name} {part}", {"properties": {name: f.schema for name, f in getattr(kind, part).items()}})
    return {(place, name) for place, each in names.items() for name in each}


def recorded():
    lines = (line.partition(": ") for line in LEDGER.read_text(encoding="utf-8").splitlines())
    return {(place, name) for place, _, names in lines for name in names.split()}


if __name__ == "__main__":
    places = defaultdict(list)
    for place, name in sorted(recorded() | today()):
        places[place].append(name)
    LEDGER.write_text("".join(f"{place}: {' '.join(names)}\n" for place, names in places.items()), encoding="utf-8")
