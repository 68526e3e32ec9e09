"""What a version's code would start or call, with the run's credentials, merely by being planned."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from gitstate.config.terraform.code import Code

_ACTIVE = frozenset({"external", "aws_lambda_invocation", "http"})


def active_sources(code: Code, targets: Iterable[str]) -> list[str]:
    """Those that would start a program or call a server in a plan of some definitions."""
    reached = {name for start in (*targets, *code.named("provider")) for name in code.reached(start)}
    sources = (*code.named("data").items(), *code.named("ephemeral").items())
    return sorted(name for name, each in sources if name in reached and each.type in _ACTIVE)


def code_run_by_planning(code: Code) -> Iterator[tuple[str, str]]:
    """Each with a name for messages, and a text that is equal in two versions only if it is the same there."""
    for _, settings in code.unnamed("terraform"):
        for block in settings.nested("required_providers"):
            for name, value in block.expressions.items():
                yield from ((f"provider.{name}", source.text) for source in value.entries("source"))
    for name in code.named("provider"):  # its settings can name a program or a server
        yield name, code.signature(name)
    for name in code.closed:
        yield (
            name,
            repr([*code.definitions[name].block.texts(frozenset({"source", "version"})), *code.pins_within(name)]),
        )
    scoped = [data for _, check in code.unnamed("check") for data in check.nested("data") if data.labels]
    yield from ((".".join(["data", *b.labels]), repr(list(b.texts()))) for b in scoped if b.labels[0] in _ACTIVE)
    blocks = list(scoped)
    for kind in ("resource", "data", "ephemeral"):
        for name, each in code.named(kind).items():
            blocks.append(each.block)
            if kind != "resource" and each.type in _ACTIVE:
                yield name, code.signature(name)
    for block in blocks:  # a provider is installed even if nothing declares it
        provider = next(iter(block.providers), block.labels[0].partition("_")[0])
        yield f"provider.{provider.partition('.')[0]}", ""
