"""The lookups that stand for the outputs of Terraform projects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator

from gitstate.config.terraform_outputs import OutputReader, Question, TerraformOutput, root_module_of, whole_of
from gitstate.diagnostics import Diagnostic, warning
from gitstate.plan.read.lineage import Lineage, Version


def announce_outputs(lineage: Lineage) -> None:
    """Tell each project's reader which versions of its code are about to be asked for."""
    if lineage.connections.offline:
        return
    questions = defaultdict[OutputReader, list[Question]](list)
    outputs = [identity for identity in lineage.identities if identity.type is TerraformOutput and identity.client]
    versions = (version for identity in outputs for version in identity.versions or [identity.first_seen])
    for version in sorted(versions, key=lambda version: version.age):
        reader, snapshot = lineage.connections.connection(version.declaration.provider), version.snapshot
        assert isinstance(reader, OutputReader)
        if version.age == 0 or lineage.deletion(version).policy != "forget":
            is_in_key = version.age == 0 and _is_in_key(version)
            is_reviewed = snapshot.only is None or snapshot.on_record
            questions[reader].append(
                Question(version.declaration, version.age == 0, version.recent, is_reviewed, is_in_key)
            )
    for reader, asked in questions.items():
        reader.expect(asked)


def unseen_outputs(lineage: Lineage) -> Iterator[Diagnostic]:
    """Offline, an output is taken to be as it was. These are the ones whose code the range has changed."""
    for address, version in lineage.head.items():
        lookup = version.declaration
        if lookup.type is TerraformOutput and whole_of(address) == address:
            olds = (old for identity in version.identity.line for old in identity.versions if old.snapshot.is_base)
            if any(old.identity is not version.identity for old in olds):
                message = (
                    f"The code behind the output `{lookup.key['name']}` of {root_module_of(lookup).owner} has changed. "
                    "Only Terraform can say whether its value has, so it is taken to be the same."
                )
                yield warning("terraform_project", message, "`gitstate plan` tells.", lookup.location, address)


def _is_in_key(version: Version) -> bool:
    tree = version.snapshot.tree
    return any(version.address in each.parents for each in tree.resources.values())
