"""What listeners and rules share: traffic leaves a group that serves it only for a group that can."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

from gitstate.sdk import UNKNOWN, Desired, Live, Preview, ProviderError, Unfinished, Values
from gitstate_aws.client import Reply
from gitstate_aws.resources.balancing import actions, targets
from gitstate_aws.resources.balancing.elbv2 import Elbv2Resource
from gitstate_aws.resources.balancing.targets import Health

_IN_TWO_COMMITS = (
    "Move it in two commits. First declare the new group beside the old one, give it targets, as by adding it to the"
    " ECS service's `load_balancer`, and give the action a `forward` whose `target_group` has both: the old one with"
    " `weight` 1, and the new one with `weight` 0. Once the new group has a healthy target, take the old one out."
)
_SIDE_BY_SIDE = (
    "Declare the new balancer beside the old one, with target groups of its own. Move DNS once they are healthy, and"
    " then remove the old one. Or accept the gap, and first commit a change that stops the old one forwarding to it."
)


class Forwarder(Elbv2Resource):
    acting: ClassVar[tuple[str, str]]
    """The property that has the actions, and its member in the API."""

    can_wait: ClassVar[bool] = True
    """Whether the update is this type's own, which waits for a healthy target. Terraform's moves traffic at once."""

    previews_unknown_keys = True

    def __init__(self, connection: Any) -> None:
        super().__init__(connection)
        self._planned: set[str] = set()  # from then on, targets that fail their checks are waited for

    def preview(self, live: Live | None, desired: Desired, pending: Sequence[Values]) -> Preview | None:
        if live is None:
            self._check_not_serving_elsewhere(desired, pending)
        if live is None or live.id in self._planned:
            return None
        follows_service = any("cluster" in key for key in pending)
        for group, health in self._unready(live, desired.properties.get(self.acting[0])).items():
            may_recover = {
                Health.UNTRIED: True,
                Health.FAILING: bool(pending),
                Health.EMPTY: follows_service and group is not UNKNOWN,
            }
            if not (self.can_wait and may_recover[health]):
                raise _no_healthy_target(group)
        self._planned.add(live.id)
        return None

    def _check_not_serving_elsewhere(self, desired: Desired, pending: Sequence[Values]) -> None:
        """A group serves one balancer, so the old one's clients would be cut off before DNS could move them."""
        parent = desired.key.get("load_balancer_arn") or desired.key["listener_arn"]
        if parent is UNKNOWN and "listener_arn" in desired.key:
            parent = next((key["load_balancer_arn"] for key in pending if "load_balancer_arn" in key), None)
        if parent is None:
            return
        for group in actions.shares(desired.properties.get(self.acting[0])):
            if group is UNKNOWN:
                continue
            found = self.api.read("DescribeTargetGroups", TargetGroupArns=[group])["TargetGroups"]
            balancers = [actions.balancer_of(arn) for each in found for arn in each.get("LoadBalancerArns", ())]
            is_elsewhere = balancers and actions.balancer_of(parent) not in balancers
            if is_elsewhere and targets.health(self.api, group) is Health.SERVING:
                cause = f"{_name(group)} serves another balancer's traffic, which would stop before clients move."
                raise ProviderError(cause, _SIDE_BY_SIDE)

    def new_actions(self, live: Live, changes: Values) -> Reply:
        """Their part of a request, once they are safe. Until then, each new group is attached with the weight 0."""
        name = self.acting[0]
        if name not in changes:
            return {}
        unready = self._unready(live, changes[name])
        for group, health in unready.items():
            if health is Health.EMPTY:
                raise _no_healthy_target(group)
        # AWS checks a group's targets only while a balancer forwards to it.
        if unattached := sorted(unready.keys() - actions.shares(live.properties[name]).keys()):
            standing_by = actions.with_idle_groups(live.properties[name], unattached)
            self.send(f"Modify{self.noun}", live, **self._request(live, standing_by))
        if unready:
            raise Unfinished(f"a healthy target in {', '.join(map(_name, unready))}")
        return self._request(live, changes[name])

    def _request(self, live: Live, wanted: Sequence[Values]) -> Reply:
        member = self.acting[1]
        return {member: actions.render(wanted, lambda: self.item(live)[member])}

    def _unready(self, live: Live, wanted: Any) -> dict[Any, Health]:
        """The groups that would take over traffic which is served now, and that can't serve it."""

        def health(group: Any) -> Health:
            return Health.EMPTY if group is UNKNOWN else targets.health(self.api, group)

        before, after = actions.shares(live.properties[self.acting[0]]), actions.shares(wanted)
        gaining = [group for group, share in after.items() if share > before.get(group, 0)]
        losing = (group for group, share in before.items() if share > after.get(group, 0))
        if not (gaining and Health.SERVING in map(health, losing)):
            return {}
        return {group: state for group in gaining if (state := health(group)) is not Health.SERVING}


def _no_healthy_target(group: Any) -> ProviderError:
    to = "a new group, which has no targets" if group is UNKNOWN else f"{_name(group)}, which has no healthy target"
    return ProviderError(f"traffic would move from a target group that serves it to {to}.", _IN_TWO_COMMITS)


def _name(group: str) -> str:
    return group.rpartition(":targetgroup/")[2].partition("/")[0]
