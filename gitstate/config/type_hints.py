"""What to write in place of a type that doesn't exist: our name for one of Terraform's, or a near spelling."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher

from gitstate.config.registry import provider_named, provider_names, types_of
from gitstate.diagnostics import Failure, some
from gitstate.sdk import Provider, TerraformType

_LONGEST = 200
_ONLY_TERRAFORMS = "Config has no such type. `gitstate tf` can manage it as Terraform code."


def hint_for(name: str) -> str:
    """A remedy, or "" if there is nothing better than a list. A dot may stand for Terraform's first underscore."""
    theirs = name[:_LONGEST].lower().replace(".", "_").replace("-", "_")
    prefix, _, rest = theirs.partition("_")
    providers = list(_providers())
    for provider in providers:
        ours = types_of(provider) if provider.name == prefix else {}
        if f"{prefix}.{rest}" in ours:
            return _meant(f"{prefix}.{rest}")
        if hint := provider.instead_of(theirs):
            return hint
    provider_meant = next((each for each in providers if each.name == prefix), None)
    return _by_its_types(provider_meant, rest) if provider_meant else ""


def attribute_hints(type_name: str, names: Iterable[str]) -> dict[str, str]:
    """Remedies for those of the names, which the type lacks, that are Terraform's."""
    provider, theirs = provider_named(type_name.partition(".")[0]), type_name.replace(".", "_")
    return {name: hint for name in names if provider and (hint := provider.instead_of(f"{theirs}.{name}"))}


def _providers() -> Iterator[type[Provider]]:
    for name in provider_names():
        with suppress(Failure):  # one that is broken says so to those who use it
            yield from filter(None, [provider_named(name)])


def _by_its_types(provider: type[Provider], name: str) -> str:
    ours = {full.partition(".")[2]: full for full in types_of(provider)}
    table = provider.terraform()
    entries = {full.partition("_")[2]: entry for full, entry in table.types.items()} if table else {}
    theirs = {short: entry for short, entry in entries.items() if entry.in_config}
    if name in entries:
        return _of_terraforms(theirs[name]) if name in theirs else _ONLY_TERRAFORMS
    for single in {name.removesuffix("s"), name.removesuffix("ies") + "y"} & ours.keys():
        return f"{_meant(ours[single])} With `lookup: all`, it finds several."
    if near := _misspelled(name, [*ours, *theirs]):
        return _meant(ours[near]) if near in ours else _of_terraforms(theirs[near])
    fuller = [f"`{full}`" for short, full in ours.items() if f"_{name}_" in f"_{short}_"]
    return f"Did you mean {'one of ' * (len(fuller) > 1)}{some(fuller)}?" if fuller else ""


def _meant(name: str) -> str:
    return f"Did you mean `{name}`?"


def _of_terraforms(entry: TerraformType) -> str:
    native = entry.native.name
    if entry.part is None:
        inline = (
            f" Or list it in `{entry.becomes}` of `{entry.parent[1].name}`." if entry.becomes and entry.parent else ""
        )
        return f"Here it is called `{native}`.{inline}"
    if entry.becomes:
        return f"Here it is the property `{entry.becomes}` of `{native}`."
    return f"It is a part of `{native}` that config can't declare. `gitstate types {native}` lists what it can."


def _misspelled(name: str, known: Collection[str]) -> str | None:
    """Only a slip of the finger. Real types are often a few letters apart, as `rds_cluster` and `ecs_cluster` are."""

    def slips(other: str) -> int:
        ours, theirs = name.replace("_", ""), other.replace("_", "")
        return max(len(ours), len(theirs)) - sum(
            b.size for b in SequenceMatcher(None, ours, theirs).get_matching_blocks()
        )

    def allowed(other: str) -> int:
        first = other.partition("_")[0]
        return 2 if name.startswith(f"{first}_") or (len(first) >= 8 and name.startswith(first[:5])) else 1

    return min((other for other in known if slips(other) <= allowed(other)), key=slips, default=None)
