"""Names that the code reads and doesn't declare, as where a script or a wrapper writes some of its files."""

from __future__ import annotations

from collections.abc import Iterator

from gitstate.config.terraform.code import Code
from gitstate.config.terraform.syntax import Reference
from gitstate.diagnostics import Diagnostic, error

_KINDS = ("var", "local", "module")
_NOT_VALUES = ("ignore_changes", "provider", "providers")
_REMEDY = "Declare it. If another tool writes its file, commit that file."


def undeclared(code: Code) -> Iterator[Diagnostic]:
    """Terraform itself would stop at each."""
    first: dict[str, Diagnostic] = {}
    for each in code.definitions.values():
        values = (value for argument, value in each.block.walk() if argument not in _NOT_VALUES)
        for steps in (reference.steps[:2] for value in values for reference in value.all(Reference)):
            if steps[0] in _KINDS and len(steps) == 2 and steps[1]:
                bare = f"{steps[0]}.{steps[1]}"
                if (name := each.module.prefix + bare) not in code.definitions:
                    message = f"Its module doesn't declare `{bare}`."
                    first.setdefault(name, error("terraform_code", message, _REMEDY, each.location))
    return iter(dict.fromkeys(first.values()))
