"""Asks the API what a write would do, for the types that leave comparing to it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from gitstate.config import Declaration, masked, references
from gitstate.live.resolver import declared_properties
from gitstate.plan.read.lineage import Version
from gitstate.plan.read.observe import Observation
from gitstate.sdk import UNKNOWN, Desired, Live, Preview, ProviderError, ResourceType, Values
from gitstate.values.inputs import Inputs
from gitstate.values.keep_live import over_live


def is_previewed(kind: type[ResourceType]) -> bool:
    return kind.preview is not ResourceType.preview


class Previews:
    """The diff takes declarations one at a time, so those that refer to nothing are asked about first, together."""

    def __init__(self, observation: Observation, versions: Iterable[Version], owner: str) -> None:
        self._observation, self._owner = observation, owner
        plain = [version for version in versions if _is_plain(version.declaration)]
        answers = observation.lineage.connections.runtime.map(self._ahead, plain)
        self._answers = {version: answer for version, answer in zip(plain, answers, strict=True) if answer}

    def of(self, version: Version, live: Live | None, desired: Desired, pending: Sequence[Values]) -> Preview | None:
        """Raises `ProviderError` for what the API would refuse."""
        assert version.identity.client
        return self._answers.get(version) or version.identity.client.api.preview(live, desired, pending)

    def _ahead(self, version: Version) -> Preview | None:
        assert version.identity.client
        declaration, matches = version.declaration, self._observation.direct(version.identity)
        if len(matches) > 1 or version.identity in self._observation.failures:
            return None
        live = matches[0].live if matches else None
        wanted = declared_properties(declaration, declaration.key, lambda *_: UNKNOWN, Inputs({}, {}))
        if live:
            wanted = over_live(declaration, declaration.key, wanted, live.properties)
        desired = Desired(declaration.key, wanted, self._owner, declaration.ignore if live else ())
        upstream = (version.peers[address] for address in sorted(declaration.depends_on))
        new = [masked(each.declaration.key) for each in upstream if not self._observation.direct(each.identity)]
        try:
            return version.identity.client.api.preview(live, desired, new)
        except ProviderError:  # asked again in its turn, when all that the run does before it is known
            return None


def _is_plain(declaration: Declaration) -> bool:
    if declaration.lookup or not is_previewed(declaration.type):
        return False
    return not references([declaration.key, declaration.properties])
