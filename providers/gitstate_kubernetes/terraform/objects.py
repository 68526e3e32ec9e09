"""Our type, for objects that Terraform writes."""

from __future__ import annotations

from gitstate.sdk import Live, ResourceType
from gitstate_kubernetes import listing
from gitstate_kubernetes.object import Object, as_stored
from gitstate_kubernetes.terraform.release import release_of


class Written(Object):
    preview = ResourceType.preview  # type: ignore[assignment]  # a dry run takes a whole manifest, and we have none

    def parts(self, live: Live) -> dict[str, str]:
        """In a namespace, a Helm release stands for what its uninstall deletes."""
        if as_stored(live).served.name != "namespace":
            return super().parts(live)
        inside = listing.in_namespace(self.connection, as_stored(live).document["metadata"]["name"])
        return {id: id for id in (release_of(document) or own for own, document in inside.items())}
