"""What git alone can tell of where a provider's objects are, when its settings pin no scope."""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from gitstate.config import Tree, references
from gitstate.diagnostics import Diagnostic, warning
from gitstate.live.connections import Bound
from gitstate.plan.bind_providers import with_providers
from gitstate.plan.decision import Decision
from gitstate.plan.read.lineage import Lineage


def rebound(head: Tree, decisions: Mapping[str, Decision]) -> Tree | None:
    """The head, with its providers tied to the servers that the plan found. None if they already are."""
    providers = dict(head.providers)
    for name, config in providers.items():
        if config.hosts:
            seen = {address: found.id for address in config.hosts if (found := decisions[address].found)}
            written = config.written if isinstance(config, Bound) else config
            providers[name] = Bound.of(written, {}, pending=seen.keys() != config.hosts, seen=seen)
    return None if providers == head.providers else with_providers(head, providers)


def doubtful_places(lineage: Lineage) -> Iterator[Diagnostic]:
    """Another host or profile is taken to lead to the same objects, and a run may find that it doesn't."""
    base = next((age for age, snapshot in enumerate(lineage.snapshots) if snapshot.is_base), None)
    if base is None:
        return
    doubted = set[str]()
    for version in lineage.head.values():
        config = version.declaration.provider
        before = next((other.declaration.provider for other in version.identity.versions if other.age == base), None)
        if (
            before is None
            or config.name in doubted
            or config.provider.pinned_scope(config.settings, version.identity.type)
        ):
            continue
        now, then = _login(lineage, 0, config.name), _login(lineage, base, before.name)
        if changed := sorted(name for name in {*now, *then} if now.get(name) != then.get(name)):
            doubted.add(config.name)
            message = (
                f"Provider {config.name} has another `{'`, `'.join(changed)}`. If that leads to another place, its "
                "objects are made there and deleted here."
            )
            yield warning("may_move", message, "`gitstate plan` tells.", config.location)


def _login(lineage: Lineage, age: int, provider: str) -> dict[str, object]:
    """Without credentials, and with the objects that references mean, so that a rename changes nothing."""
    config, versions = lineage.snapshots[age].tree.providers[provider], lineage.versions[age]
    scoping = config.provider.attributes  # a change of these is another scope, and shows as one
    settings: dict[str, object] = {
        name: value for name, value in config.settings.items() if isinstance(value, str | int) and name not in scoping
    }
    for name, value in config.deferred.items():
        sources = (ref for ref in references(value) if ref.kind == "resource" and ref.name in versions)
        settings[name] = {(versions[ref.name].identity.line[0], ref.attribute) for ref in sources}
    return {name: value for name, value in settings.items() if not config.provider.settings[name].sensitive}
