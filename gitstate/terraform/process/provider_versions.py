"""Which versions of a provider can be run, and what an older one must be told in its `provider` blocks."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress

from gitstate.config.terraform import hcl
from gitstate.config.terraform.code import Code
from gitstate.config.terraform.modules import LOCK_FILE
from gitstate.config.terraform.providers import BlockName, provider_of, type_in, type_of
from gitstate.config.terraform.syntax import Malformed, quoted
from gitstate.config.terraform.versions import allows, bounds
from gitstate.diagnostics import Diagnostic, Location, error
from gitstate.sdk import TerraformProvider
from gitstate.terraform.process.probes import arguments_of


def too_old(code: Code, tables: Mapping[str, TerraformProvider]) -> Iterator[Diagnostic]:
    """Where the lock file or a constraint holds a provider below the oldest version that gitstate can run."""
    used = {type_of(code, provider_of(code, name)) for name in code.named("resource")}
    for type, constraint, where in _constraints(code):
        oldest = tables[type].oldest if type in used and type in tables else ""
        named = [oldest, *bounds(constraint)]
        near = [*named, *(f"{each}.1" for each in named), "999999"]
        if oldest and not any(allows(f"{constraint}, >= {oldest}", each) for each in near):
            message = f"This holds the provider {type} at `{constraint}`, and gitstate needs {oldest} or later."
            yield error("provider_version", message, "Upgrade the provider with plain Terraform first.", where)


def older_settings(
    code: Code, tables: Mapping[str, TerraformProvider], installed: Mapping[str, str]
) -> dict[tuple[str, str], str]:
    """`installed` has the versions by source. Gives code by its module's folder and the end of its file's name."""
    versions = {type_in(source): version for source, version in installed.items()}
    used = {provider_of(code, name) for name in code.named("resource")}
    files = defaultdict[tuple[str, str], dict[str, None]](dict)
    for name in sorted(used.union(each.removeprefix("provider.") for each in code.named("provider"))):
        block, type = BlockName.of(name), type_of(code, name)
        definition = code.definitions.get(block.definition)
        is_passed_in = block.module and not (definition and definition.block.written - {"alias"})
        if type not in tables or type not in versions or is_passed_in or (block.alias and not definition):
            continue
        if body := tables[type].for_version(versions[type], arguments_of(definition.block) if definition else {}):
            alias = f"alias = {quoted(block.alias)}\n" if block.alias else ""
            file = code.module(block.module).folder, "providers_override.tf" if definition else "providers.tf"
            files[file][f"provider {quoted(block.local)} {{\n{alias}{body}\n}}\n"] = None
    return {file: "".join(blocks) for file, blocks in files.items()}


def _constraints(code: Code) -> Iterator[tuple[str, str, Location | None]]:
    with suppress(Malformed):  # `init` says so
        for block in hcl.parse(code.lock.encode(errors="surrogateescape")).nested("provider"):
            if block.labels and (version := block.literal("version")):
                path = f"{code.folder}/{LOCK_FILE}".removeprefix("/")
                yield type_in(block.labels[0]), version, Location(path, block.line)
    for module in code.modules:
        for path, file in module.files.items():
            for block in (
                each for settings in file.nested("terraform") for each in settings.nested("required_providers")
            ):
                for name, value in block.expressions.items():
                    for text in filter(None, (each.literal for each in (value, *value.entries("version")))):
                        yield type_in(module.required.get(name, name)), text, Location(path, block.line)
    for name, each in code.named("provider").items():
        if version := each.block.literal("version"):
            yield type_of(code, name.removeprefix("provider.")), version, each.location
