"""One check on an account: only where its keys are free, and with all that it made removed afterwards."""

import json
import os
import re
import tempfile
import time
from functools import partial
from pathlib import Path

from gitstate.sdk.testing import checks
from gitstate.sdk.testing.case import case_from
from gitstate.sdk.testing.project import Project, require
from gitstate.sdk.testing.trial import Trial
from tests.account.choice import PROJECT

_PROTECTION = re.compile("protect|^disable_api_")


class Taken(Exception):
    """Something that the check would make is there already."""


class Interrupted(Exception):
    pass


class AccountTrial(Trial):
    has_server_alone = False

    def __init__(self, witness, folder, interrupts):
        super().__init__(witness, case_from(witness.case), folder)
        self.name_project(PROJECT)
        self._interrupts = interrupts
        self._declared = {}  # each address as it was last applied
        self._is_released = False

    def run(self, check):
        case = self.case
        if check == "examples":  # only the variants: an example's names are the likeliest to be a real object's
            own = {
                f"variant_{number}": {"type": self.kind.name, "key": variant.key, "properties": variant.properties}
                for number, variant in enumerate(case.variants)
            }
        else:
            own = {"it": {"type": self.kind.name, "key": case.key, "properties": case.base}}
        self.doing = "seeing that its keys are free"
        if taken := self._present({**self.given, **own}):
            raise Taken(f"the account has {', '.join(taken)} already")
        if not self.witness.look_around():
            raise Taken("the account has an object of that name already")
        if check != "examples":
            return checks.BY_NAME[check](self)
        self.doing = "creating the variants"
        self.apply({**self.given, **own})
        for variant in case.variants:
            self.see(variant.see)
        return self.settled()

    def apply(self, resources, top="", status=0):
        self._stop_if_asked()
        self._declared |= resources
        self._is_released |= bool(top)
        return super().apply(resources, top, status)

    def see(self, expected):
        self._patiently(partial(super().see, expected))

    def expect_owners(self, *wanted):
        self._patiently(partial(super().expect_owners, *wanted))

    def _patiently(self, assertion):
        """A read may lag behind a write."""
        deadline = time.monotonic() + float(os.environ.get("GITSTATE_LAG_SECONDS", 60))
        while True:
            self._stop_if_asked()
            try:
                return assertion()
            except AssertionError:
                if time.monotonic() > deadline:
                    raise
            time.sleep(1)
            self.witness.forget()

    def _stop_if_asked(self):
        if self._interrupts.count:
            raise Interrupted

    def clean_up(self):
        """Returns a line for each thing that is left. One interrupt doesn't stop it, and a second does."""
        if not self._declared:
            return []
        resources = {address: resource | {"deletion": "force"} for address, resource in self._declared.items()}
        complaint = "the cleanup was interrupted"
        # First as it is, then without what may protect it from a delete. The third try is for a passing fault.
        for config in (resources, _unprotected(resources), resources):
            if self._interrupts.count > 1:
                break
            try:
                self._destroy(config, apply_first=config != resources)
                complaint = None
                break
            except AssertionError as error:
                complaint = str(error)
        return [*self._present(resources), *filter(None, [complaint])]

    def _destroy(self, resources, apply_first):
        self.witness.forget()
        if self._is_released and self.is_marked and self.witness.owners() == [None]:
            resources, apply_first = resources | {"it": resources["it"] | {"adopt": True}}, True
        self.project.commit(resources)
        if apply_first:
            self.project.reconcile(status=None)
        self.project.run("destroy", "--yes")

    def _present(self, resources):
        """All that a project with no history would not simply create."""
        with tempfile.TemporaryDirectory() as folder:
            project = Project.init(Path(folder))
            project.commit(resources, header=self.project.header)
            plan = project.run("plan", "--format", "json", status=None)
        errors = [each for each in plan.document["diagnostics"] if each["severity"] == "error"]
        require(all(each["code"] in ("conflict", "ambiguous") for each in errors), json.dumps(errors, indent=1))
        present = [each["address"] for each in errors] or [a for a in resources if f"create {a}" not in plan.changes]
        return [f"{resources[address]['type']} {json.dumps(resources[address]['key'])}" for address in present]


def _unprotected(resources):
    def lifted(properties):
        return {
            name: False if value is True and _PROTECTION.search(name) else value for name, value in properties.items()
        }

    return {
        address: resource | {"properties": lifted(resource["properties"])} if "properties" in resource else resource
        for address, resource in resources.items()
    }
