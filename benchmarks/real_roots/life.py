"""The steps that each root goes through. A step raises `Fault` where gitstate and plain OpenTofu disagree."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import threading
import zipfile
from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from benchmarks.real_roots.copies import Copy
from benchmarks.real_roots.roots import Root
from tests.support.aws.bench import Aws

_TF = [sys.executable, "-m", "gitstate", "tf"]
_WIDE = "30"  # most of an apply is waiting

# Terraform makes these ids up, from the time, a hash or the code's spelling. The oracle's plan checks them.
_MADE_UP_IDS = (
    "_policy_attachment",
    "aws_security_group_rule",
    "aws_network_acl_rule",
    "aws_route53_record",
    "terraform_data",
    "null_resource",
)
# No destroy deletes these. moto keeps some of a VPC's own parts after the VPC has gone.
_NEVER_DELETED = ("random_", "null_", "terraform_data", "aws_default_")


class Fault(Exception):
    pass


class Oracle(NamedTuple):
    """What plain OpenTofu plans."""

    changes: dict[str, str]  # address -> action
    objects: dict[str, Any]  # address -> attributes, of those that it still finds


class Life:
    def __init__(self, root: Root, fetched: Path, scratch: Path, aws: Aws) -> None:
        self._root, self._fetched, self._scratch, self._aws = root, fetched, scratch, aws
        self._team = Copy.of(fetched, root.folder, scratch / "team")
        self._environment = os.environ | {f"TF_VAR_{name}": value for name, value in root.variables.items()}

    def plain_apply(self) -> str:
        self._tofu("init", "-no-color")
        self._tofu("apply", "-auto-approve", "-no-color", f"-parallelism={_WIDE}")
        self._creates = self._created()
        self._state = _objects((self._team.root / "terraform.tfstate").read_bytes())
        return f"{len(self._state)} instances"

    def adopt(self) -> None:
        self._aws.clear()
        self._gitstate(self._team, "adopt")
        _expect(all("Tag" in write for write in self._aws.writes), f"it wrote {set(self._aws.writes)}")
        self._team.commit("Adopt")

    def fresh_clone(self) -> None:
        self._clone = self._team.clone(self._scratch / "clone")
        rebuilt = self._empty_plan(self._clone)
        _expect(rebuilt.keys() == self._state.keys(), f"the states differ in {rebuilt.keys() ^ self._state.keys()}")
        for address, values in self._state.items():
            is_same = values["id"] == rebuilt[address]["id"] or values["type"].endswith(_MADE_UP_IDS)
            _expect(is_same, f"{address} is {rebuilt[address]['id']}, not {values['id']}")
        self._agrees(state=self._scratch / "rebuilt.tfstate")

    def drift(self) -> None:
        drift = self._root.drift
        client = self._aws.client(drift.service, drift.region, layer=True)
        getattr(client, drift.operation)(**drift.parameters(self._state[drift.address]))
        changes = self._gitstate(self._clone, "apply", "--yes")
        _expect(changes.get(drift.address) == "update", f"it planned {changes}")
        self._agrees()

    def rename(self) -> None:
        old = self._root.renamed
        for copy in (self._team, self._clone):
            copy.rename(old, "renamed")
        (self._team.root / "renamed.tf").write_text(f"moved {{\nfrom = {old}\nto = {old.split('.')[0]}.renamed\n}}\n")
        self._clone.commit("Rename")
        self._aws.clear()
        changes = self._gitstate(self._clone, "apply", "--yes")
        _expect(all("Tag" in write for write in self._aws.writes), f"it planned {changes}")
        self._agrees()

    def removal(self) -> None:
        if self._clone.allow_destroy():
            self._team.allow_destroy()
            self._clone.commit("Allow deletes")
            self._gitstate(self._clone, "apply", "--yes")
        for copy in (self._team, self._clone):
            copy.remove(self._root.removed, self._root.removed_from)
        self._clone.commit("Remove")
        expected = self._oracle().changes
        changes = self._gitstate(self._clone, "apply", "--yes", "--allow-mass-delete")
        _expect("delete" in expected.values() and changes == expected, f"it planned {changes}, not {expected}")
        self._agrees()

    def teardown(self) -> None:
        self._destroy(self._clone)
        left = self._oracle("-destroy").objects
        left = {address: it for address, it in left.items() if not it["type"].startswith(_NEVER_DELETED)}
        _expect(not left, f"plain OpenTofu still finds {sorted(left)}")

    def kill(self) -> None:
        """From an empty account, once half of the objects are made."""
        self._team = Copy.of(self._fetched, self._root.folder, self._scratch / "anew")
        (self._team.root / "gitstate.yaml").write_text("version: 1\nproject: anew\n")
        self._team.commit("Start")
        half, reached = max(1, self._creates.total() // 2), threading.Event()
        command = [*_TF, "apply", "--yes", "--parallelism", _WIDE]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, cwd=self._team.root, env=self._environment, **quiet) as run:

            def after(call: Any) -> None:
                if call.write and self._created().total() >= half:
                    reached.set()
                    run.kill()

            self._aws.after = after
            said = run.communicate()[1]
        self._aws.heal()
        _expect(reached.is_set(), f"it ended before the kill:\n{said}")
        subprocess.run([*_TF[:-1], "unlock"], cwd=self._team.root, check=True, capture_output=True)
        self._gitstate(self._team, "apply", "--yes")

    def empty_account(self) -> None:
        """What the killed run and the next have made is what plain OpenTofu made, and no more."""
        undone = Counter(write.replace("Delete", "Create") for write in self._aws.writes if write.startswith("Delete"))
        twice = self._created() - undone - self._creates
        rebuilt = self._empty_plan(self._team)
        _expect(rebuilt.keys() == self._state.keys(), f"the states differ in {rebuilt.keys() ^ self._state.keys()}")
        _expect(not twice, f"it made more than plain OpenTofu: {dict(twice)}")
        self._tofu("init", "-no-color")
        self._agrees(state=self._scratch / "rebuilt.tfstate")
        self._clone = self._team.clone(self._scratch / "last")
        shutil.copy(self._scratch / "rebuilt.tfstate", self._team.root / "terraform.tfstate")
        self._team.allow_destroy()
        self._clone.allow_destroy()
        self.teardown()

    def _destroy(self, copy: Copy) -> None:
        if self._root.holds_data:
            with (copy.root / "gitstate.yaml").open("a") as config:
                config.write('removed: {"*": force}\n')
        copy.commit("Let go")
        self._gitstate(copy, "destroy", "--yes")

    def _created(self) -> Counter[str]:
        calls = (call.operation for call in list(self._aws.calls))
        return Counter(name for name in calls if name.startswith(("Create", "Allocate")) and name != "CreateTags")

    def _empty_plan(self, copy: Copy) -> dict[str, Any]:
        (file := self._scratch / "rebuilt.tfstate").unlink(missing_ok=True)
        changes = self._gitstate(copy, "state", "--out", str(file))
        _expect(not changes, f"it plans {changes}")
        return _objects(file.read_bytes())

    def _agrees(self, state: Path | None = None) -> None:
        changes = self._oracle(*([f"-state={state}"] if state else [])).changes
        _expect(not changes, f"plain OpenTofu plans {changes}")

    def _oracle(self, *options: str) -> Oracle:
        self._tofu("get", "-no-color")
        marks = {"TF_AWS_IGNORE_TAGS_KEY_PREFIXES": "gitstate:"}
        plan = self._scratch / "plan"
        events = map(json.loads, self._tofu("plan", "-json", f"-out={plan}", *options, **marks).splitlines())
        changes = [each["change"] for each in events if each["type"] == "planned_change"]
        with zipfile.ZipFile(plan) as archive:
            return Oracle(
                {
                    each["resource"]["addr"]: each["action"]
                    for each in changes
                    if each["action"] not in ("move", "read")
                },
                _objects(archive.read("tfstate")),
            )

    def _tofu(self, *arguments: str, **more: str) -> str:
        environment = self._environment | {"TF_INPUT": "0"} | more
        done = subprocess.run(
            ["tofu", *arguments], cwd=self._team.root, env=environment, capture_output=True, text=True
        )
        _expect(not done.returncode, f"`tofu {arguments[0]}` failed:\n{done.stdout[-1500:]}{done.stderr[-2500:]}")
        return done.stdout

    def _gitstate(self, copy: Copy, *arguments: str) -> dict[str, str]:
        command = [*_TF, *arguments, "--format", "json", "--parallelism", _WIDE]
        pipes = {"stdin": subprocess.DEVNULL, "capture_output": True, "text": True}
        done = subprocess.run(command, cwd=copy.root, env=self._environment, **pipes)
        _expect(not done.returncode, f"`gitstate tf {arguments[0]}` failed:\n{done.stderr[-4000:]}")
        return {change["address"]: change["action"] for change in json.loads(done.stdout)["changes"]}


def _expect(holds: object, otherwise: str) -> None:
    if not holds:
        raise Fault(otherwise)


def _objects(state: bytes) -> dict[str, Any]:
    objects = {}
    for resource in json.loads(state)["resources"]:
        block = ".".join(filter(None, [resource.get("module"), resource["type"], resource["name"]]))
        for each in resource["instances"] if resource["mode"] == "managed" else ():
            index = f"[{json.dumps(each['index_key'])}]" if "index_key" in each else ""
            objects[block + index] = each["attributes"] | {"type": resource["type"]}
    return objects
