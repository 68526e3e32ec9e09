"""The checks that need a server."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import yaml

from gitstate.sdk import NO_DEFAULT, Marking, Values
from gitstate.sdk.testing import probes
from gitstate.sdk.testing.metadata import example_of, implements
from gitstate.sdk.testing.project import require
from gitstate.sdk.testing.trial import Trial

_RELEASE = "removed: {it: keep}"


def changes(trial: Trial) -> None:
    """Each step changes its properties and no others. What results can be discovered."""
    trial.doing = "creating it"
    trial.expect(trial.declare({}), dict.fromkeys(f"create {address}" for address in [*trial.given, "it"]))
    trial.settled()
    properties: dict[str, Any] = {}
    for number, step in enumerate(trial.case.steps, 1):
        trial.doing = f"at step {number}, which sets {', '.join(step.set)}"
        properties |= step.set
        names = {name for name, value in step.set.items() if value is not None} | set(step.resets)
        hint = "A property too many is an earlier step that did not hold. One too few had its value already."
        trial.expect(trial.declare(properties), {"replace it" if step.replace else "update it": names}, hint)
        trial.see(step.see)
    trial.settled()
    trial.expect_ours()
    if implements(trial.kind, "scan") and trial.has_server_alone:
        _discover(trial)


def _discover(trial: Trial) -> None:
    """Once released, what `discover` writes lets a project with no history adopt it all, and change nothing."""
    trial.doing = "releasing everything"
    released = trial.apply({}, "removed: {'*': keep}").changes

    trial.doing = "discovering it from a new project"
    trial.project.run("forget", "shop/default", "--yes")
    trial.name_project("fresh")
    trial.project.write({"gitstate.yaml": f"{trial.project.header}include: found.yaml\n"})
    result = trial.project.run("discover", *(f"--type={kind.name}" for kind in trial.kinds))
    trial.audit("scan")
    warnings = [line for line in result.stderr.splitlines() if line.startswith("warning:") and " a secret" not in line]
    require(not warnings, f"`discover` had trouble:\n{result.stderr}")
    found = yaml.safe_load(result.stdout)["resources"]
    is_found = any(each["type"] == trial.kind.name for each in found.values())
    complaint = "finds it, against the case" if is_found else "misses it. `scan` must give a query that `find` answers"
    require(is_found == trial.case.discovered, f"`discover` {complaint}. It wrote:\n{result.stdout}")
    keys = {kind.name: kind.key for kind in trial.kinds if kind.marking is not Marking.NEVER}
    adoptions = {
        f"adopt {address}": [name for name, spec in keys[each["type"]].items() if spec.entries and "adopt_id" in each]
        for address, each in found.items()
        if each["type"] in keys
    }
    hint = "Start from an empty server, and have `scan` leave out what the server makes by itself"
    require(len(adoptions) <= len(released), f"`discover` finds more than the sweep made. {hint}:\n{result.stdout}")

    trial.doing = "reconciling what `discover` wrote"
    trial.project.commit_files({"found.yaml": result.stdout.encode()})
    hint = f"`scan` must give keys, and `declarable` values, as config spells them. It wrote:\n{result.stdout}"
    trial.expect(trial.project.reconcile(), adoptions, hint)
    trial.audit("write")
    trial.settled()
    if trial.case.discovered or not trial.is_marked:
        trial.expect_ours()


def defaults(trial: Trial) -> None:
    """All the steps' values in the create, and then back to the defaults."""
    case, specs = trial.case, trial.kind.properties
    trial.doing = "creating it with the values of every step"
    properties = {name: value for step in case.steps for name, value in step.set.items()}
    properties |= {case.labels: {"team": "shop"}} if case.labels else {}
    trial.declare(properties)
    trial.see({name: value for step in case.steps for name, value in step.see.items()})
    trial.settled()

    trial.doing = "dropping the properties that have a default"
    kept = {
        n: v for n, v in properties.items() if specs[n].default is NO_DEFAULT or specs[n].immutable or n in case.keep
    }
    reset = {name for name, value in properties.items() if value not in (None, specs[name].default)} - kept.keys()
    hint = "List what can't be dropped under `keep`."
    trial.expect(trial.declare(kept), {"update it": reset} if reset else {}, hint)
    trial.see(case.dropped)
    trial.settled()


def ownership(trial: Trial) -> None:
    """It is read truly, let go, refused while it is a stranger's, taken back, and deleted."""
    trial.doing = "creating it"
    if any(resource["type"] == trial.kind.name for resource in trial.given.values()):
        trial.apply(trial.given)  # so that the next create of this type is ours
    with probes.calls_to(trial.kind, "create") as creates:
        trial.declare(_labelled(trial, team="shop", tier="web"))
    api, desired = creates[-1]

    trial.doing = "calling the type directly"
    live = probes.found_by_key(api, desired.key)
    if implements(trial.kind, "scan") and trial.case.discovered:
        probes.scan_finds(api, live)
    probes.failed_reads_raise(api, desired.key, trial.witness.outage())
    trial.audit("scan")

    if trial.is_marked:
        _release_and_adopt(trial)
    elif _has_marked_parent(trial):
        trial.doing = "keeping it, and declaring it again"
        trial.expect(trial.apply(trial.given, _RELEASE), {"release it": None} if live.owner else {})
        trial.expect(trial.declare({}), {"adopt it": None} if live.owner and trial.kind.item_of else {})
        trial.expect_ours()

    trial.doing = "deleting it"
    with probes.calls_to(trial.kind, "delete") as deletes:
        trial.expect(trial.apply(trial.given), {"delete it": None})
    trial.expect_owners()
    probes.deletes_again(*deletes[-1])
    trial.audit("write")
    trial.settled()


def _has_marked_parent(trial: Trial) -> bool:
    """Without one, nothing shows that a kept object was ever ours."""
    parents = set(trial.kind.parent_fields.values()) or {None}
    return any(kind.marking is not Marking.NEVER and parents & {kind.name, None} for kind in trial.kinds)


def _release_and_adopt(trial: Trial) -> None:
    labels = _labelled(trial, team="web", cost="")
    if labels:
        trial.doing = "changing its labels"
        trial.expect(trial.declare(labels), {"update it": labels})
        trial.see(labels)
    trial.expect_ours()

    trial.doing = "releasing it"
    trial.expect(trial.apply(trial.given, _RELEASE), {"release it": None})
    trial.expect_owners(None)
    trial.see(labels)

    trial.doing = "declaring it while it has no mark"
    refused = trial.declare({}, status=1)
    require(refused.codes() == ["conflict"], f"Expected a conflict, but got:\n{refused.stdout}")

    trial.doing = "adopting it"
    labels = _labelled(trial, team="web", cost="", new="yes")
    trial.expect(trial.declare(labels, adopt=True, deletion="if_empty"), {"adopt it": None})
    trial.expect_ours()
    trial.see(labels)


def _labelled(trial: Trial, **entries: str) -> Values:
    return {trial.case.labels: entries} if trial.case.labels else {}


def examples(trial: Trial) -> None:
    """The type's `example` works, and so does each variant."""
    trial.doing = "creating its example and the variants"
    variants = {
        f"variant_{number}": {"type": trial.kind.name, "key": variant.key, "properties": variant.properties}
        for number, variant in enumerate(trial.case.variants)
    }
    trial.given = {**(trial.given if variants else {}), **variants, **example_of(trial.kind)}
    trial.expect(trial.apply(trial.given), dict.fromkeys(f"create {address}" for address in trial.given))
    for variant in trial.case.variants:
        trial.see(variant.see)
    trial.settled()


BY_NAME: dict[str, Callable[[Trial], None]] = {
    check.__name__: check for check in (changes, defaults, ownership, examples)
}
