"""A private copy of one version of the code, cut off from its backend, and Terraform's commands in it."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import threading
import zipfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from gitstate.config import Tree
from gitstate.config.terraform import hcl
from gitstate.config.terraform.edits import edited
from gitstate.config.terraform.modules import LOCK_FILE
from gitstate.config.terraform.pins import unpinned
from gitstate.config.terraform.root_module import RootModule
from gitstate.diagnostics import Diagnostic, Failure, error
from gitstate.history.export import export
from gitstate.history.repository import Repository
from gitstate.history.stores import Overlaid
from gitstate.sdk import BlockFiles, TerraformProvider, Values, is_known
from gitstate.terraform.process import module_pins, program, removed_blocks
from gitstate.terraform.process.disk import write as _write
from gitstate.terraform.process.local_files import LocalFiles
from gitstate.terraform.process.mark_overrides import Added, mark_overrides
from gitstate.terraform.process.plan_json import ShownPlan
from gitstate.terraform.process.probes import Probed, Probes, outputs_code
from gitstate.terraform.process.provider_relay import Plugin, Relay
from gitstate.terraform.process.provider_versions import older_settings
from gitstate.terraform.process.scratch import Scratch
from gitstate.terraform.process.state_file import Seed, state_text, tainted_in, values_in
from gitstate.terraform.process.variables import Given, data_override

_OURS = "zzzz_gitstate"  # last of all, since later files win
_STATE_SETTINGS = ("backend", "cloud", "state_store", "encryption")
_installing = threading.Lock()  # projects may run side by side, and Terraform's plugin cache is not safe for that


@dataclass
class Toolchain:
    """What all of a run's checkouts share."""

    repository: Repository
    scratch: Scratch
    program: str
    tables: Mapping[str, TerraformProvider]
    parallelism: int
    plugins: dict[str, dict[str, Plugin]] = field(default_factory=dict)  # by what the code requires, then by source
    pins: dict[str, module_pins.Pins] = field(default_factory=dict)  # by owner, of the last commit that had any


class Checkout:
    def __init__(
        self, toolchain: Toolchain, tree: Tree, given: Given, variables: Mapping[str, str | None] | None = None
    ) -> None:
        """`variables` stand in for those that have no value. `None` withholds the value that this run was given."""
        assert tree.terraform
        self.tree, self.given, self._toolchain = tree, given, toolchain
        self.settings: RootModule = tree.terraform
        self.code = self.settings.code
        self._top = toolchain.scratch.fresh() / toolchain.repository.root.name  # which `path.cwd` can show
        self._folder = self._top / tree.folder
        self.files = LocalFiles(self._top, self._folder)
        self._relays: dict[str, Relay] = {}
        self._seeded_types: set[str] = set()
        self._plan_file = toolchain.scratch.fresh()
        own = {"gitstate_owner": tree.owner, "gitstate_environment": tree.environment}
        self._environment = program.environment(toolchain.scratch.path)
        for table in toolchain.tables.values():
            self._environment |= table.environment
        for name, text in (variables or {}).items():
            if text is None:
                self._environment.pop(f"TF_VAR_{name}", None)
            else:
                self._environment.setdefault(f"TF_VAR_{name}", text)
        passed = (name for name in self._environment if name in os.environ and name.startswith("TF_VAR_"))
        names = {name.removeprefix("TF_VAR_") for name in passed}.difference(own, given.values, self.code.values)
        self.from_environment = {f"var.{name}" for name in names}  # the variables that no commit decides
        self._environment |= {f"TF_VAR_{name}": text for name, text in own.items()} | given.environment(self.code)
        self._stand_ins = given.stand_ins(self.code)
        self.unknown = set(given.unknown)  # the variables and data sources that another project has yet to make known
        self._state_file = self._folder / "terraform.tfstate"
        if self.settings.workspaces and tree.environment != "default":
            self._environment["TF_WORKSPACE"] = tree.environment
            self._state_file = self._folder / "terraform.tfstate.d" / tree.environment / "terraform.tfstate"

    def prepare(self, any_version: bool = False) -> None:
        """`any_version` is for code that is only read, and may be from before an upgrade of the program."""
        if self._top.exists():
            return
        export(self._toolchain.repository, self.tree.commit, self._top)
        for path in (self._folder / ".terraform", *self._folder.glob("terraform.tfstate*")):
            shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)
        self._state_file.parent.mkdir(parents=True, exist_ok=True)
        added = self.settings.store.files if isinstance(self.settings.store, Overlaid) else {}
        for name, source in {**added, **self.settings.states.edits}.items():
            _write(self._top / name, source)
        self._originals = {path: (self._top / path).read_bytes() for path in self.code.modules[0].files}
        self._cut(imports=True, whole=True)
        if self.given.values:
            _write(self._folder / f"{_OURS}_given.auto.tfvars.json", self.given.file())
            _write(self._folder / f"{_OURS}_given_override.tf", self.given.overrides(self.code))
        for number, name in enumerate(self.settings.var_files):
            ending = ".json" if name.endswith(".json") else ""
            shutil.copy(self._folder / name, self._folder / f"{_OURS}_{number:03}.auto.tfvars{ending}")
        for module in self.code.modules if any_version else ():
            if (folder := (self._top / module.folder).resolve()).is_relative_to(self._top):
                _write(folder / f"{_OURS}_version_override.tf", b'terraform {\nrequired_version = ">= 0.0.0"\n}\n')
        if self.code.module_pins:
            self._toolchain.pins[self.tree.owner] = self.code.module_pins
        if self.code.closed:  # a commit from before the pins takes those of a later one, where they suit it
            later = self._toolchain.pins.get(self.tree.owner, {})
            self.code = module_pins.install(
                self._top, self.tree, partial(self._try, "get"), [self.code.module_pins, later]
            )
        with self._having({self._folder / f"{_OURS}_removed.tf": removed_blocks.stand_ins(self.code)}):
            self._install(any_version)
        self.probes = Probes(self.code, self._toolchain.tables)
        self._cut(imports=True)

    def ask_for(self, outputs: Collection[str]) -> None:
        """From now on, a plan that has `OUTPUTS` as a target shows these."""
        _write(self._folder / f"{_OURS}_outputs.tf", self._standing_in(outputs_code(self.code, outputs)))

    def read_otherwise(self, name: str, arguments: Values) -> bool:
        """Give a `data` block other arguments. False if its file is also another call's."""
        definition = self.code.definitions[name]
        module, folder = definition.module, (self._top / definition.module.folder).resolve()
        if [each.folder for each in self.code.modules].count(module.folder) > 1 or not folder.is_relative_to(self._top):
            return False
        text = data_override(definition.block, arguments)
        path = folder / f"{_OURS}_{name}_override.tf"
        _write(path, text.encode(errors="surrogateescape") if module.call else self._standing_in(text))
        self.unknown |= set() if is_known(dict(arguments)) else {name}
        return True

    @property
    def probed(self) -> list[Probed]:
        return self.probes.probed

    def settings_of(self, block: Probed, values: Values) -> Values:
        return block.table.settings(BlockFiles.within(values, self._folder, self._toolchain.scratch.path))

    def on_branches(self) -> Iterator[Diagnostic]:
        return module_pins.on_branches(self._top, self.settings.code, self.code)

    def close(self) -> None:
        while self._relays:
            self._relays.popitem()[1].close()
        shutil.rmtree(self._top, ignore_errors=True)

    def evaluate(
        self,
        seeds: Sequence[Seed] | bytes,
        targets: Collection[str] | None,
        probing: bool,
        thawed: Collection[str] = (),
    ) -> ShownPlan:
        """A plan that only shows values. Only `thawed` blocks change in it, so no other's attributes turn unknown."""
        frozen: dict[Path, dict[str, None]] = {}
        for each in (each for name, each in self.code.named("resource").items() if name not in thawed):
            text = 'resource "{}" "{}" {{\nlifecycle {{\nignore_changes = all\n}}\n}}\n'.format(*each.block.labels)
            frozen.setdefault((self._top / each.module.folder).resolve() / f"{_OURS}_override.tf", {})[text] = None
        added = {path: "".join(texts).encode(errors="surrogateescape") for path, texts in frozen.items()}
        for folder, text in self.probes.files().items() if probing else ():
            data = self._standing_in(text) if folder == self.code.folder else text.encode(errors="surrogateescape")
            added[(self._top / folder).resolve() / f"{_OURS}.tf"] = data
        named = [] if targets is None else [*targets, *(self.probes.targets() if probing else [])]
        with self._having(added):
            return self._plan(seeds, [f"-target={target}" for target in named])

    def plan(
        self,
        seeds: Sequence[Seed],
        destroy: bool,
        marks: Mapping[str, Added] | None = None,
        targets: Collection[str] = (),
    ) -> ShownPlan:
        """The plan that `applying` carries out. `marks` are added to the instances at their addresses."""
        added = {
            (self._top / folder).resolve() / f"{_OURS}_{name}": (
                self._standing_in(text)
                if folder == self.code.folder and name.endswith(".tf")
                else text.encode(errors="surrogateescape")
            )
            for folder, files in mark_overrides(self.code, marks or {}).items()
            for name, text in files.items()
        }
        self._cut(imports=destroy)
        try:
            with self._having(added):
                options = [f"-replace={seed.instance.address}" for seed in seeds if seed.replaced]
                return self._plan(seeds, ["-destroy"] if destroy else options + [f"-target={each}" for each in targets])
        finally:
            self._cut(imports=True)

    def plan_with(self, state: bytes) -> ShownPlan:
        """Plain Terraform's own, with a copy of a real state."""
        return self._plan(state, [])

    @contextmanager
    def _having(self, files: Mapping[Path, bytes]) -> Iterator[None]:
        if outside := [path for path in files if not path.is_relative_to(self._top)]:
            raise Failure(error("terraform_code", f"The module in {outside[0].parent} is outside the repository."))
        try:
            for path, content in files.items():
                _write(path, content)
            yield
        finally:
            for path in files:
                path.unlink(missing_ok=True)

    def refreshed_state(self) -> bytes:
        """That of the last plan. No command prints it in the form that a backend takes."""
        with zipfile.ZipFile(self._plan_file) as archive:
            return archive.read("tfstate")

    def planned_changes(self) -> bytes:
        """Those of the last plan, in Terraform's own form."""
        with zipfile.ZipFile(self._plan_file) as archive:
            return archive.read("tfplan")

    @contextmanager
    def applying(self) -> Iterator[subprocess.Popen[bytes]]:
        with self._running(
            "apply", "-json", f"-parallelism={self._toolchain.parallelism}", str(self._plan_file)
        ) as run:
            yield run

    def applied_state(self) -> bytes:
        return self._state_file.read_bytes()

    def applied_values(self) -> dict[tuple[object, ...], Values]:
        try:
            return values_in(self._state_file.read_bytes())
        except ValueError:  # Terraform was killed as it wrote
            return {}

    @contextmanager
    def keeping_state(self) -> Iterator[None]:
        """For a plan after the apply, which would write over its state."""
        state = self._state_file.read_bytes()
        try:
            yield
        finally:
            _write(self._state_file, state)

    def tainted(self) -> set[tuple[object, ...]]:
        try:
            return tainted_in(self._state_file.read_bytes())
        except ValueError:
            return set()

    def mistakes(self) -> list[Diagnostic]:
        """What is wrong with the code itself, so that it can never have been applied."""
        if refused := list(unpinned(self.settings.code)):
            return refused
        try:
            said = json.loads(self._output("validate", "-json")[1]).get("diagnostics", ())
        except ValueError:
            return []
        found = [program.diagnostic_of(each, self.tree) for each in said if each["severity"] == "error"]
        return [each for each in found if each.location and not each.message.startswith("Module ")]

    def _plan(self, seeds: Sequence[Seed] | bytes, options: list[str]) -> ShownPlan:
        seeds = seeds if isinstance(seeds, bytes) else list(self.files.laid_out(seeds))
        _write(self._state_file, seeds if isinstance(seeds, bytes) else state_text(seeds).encode())
        self._plan_file.unlink(missing_ok=True)
        self._seeded_types = {seed.instance.type for seed in seeds if isinstance(seed, Seed)}
        fixed = ["-json", "-lock=false", f"-parallelism={self._toolchain.parallelism}", f"-out={self._plan_file}"]
        status, output = self._output("plan", *fixed, *options)
        said = [event["diagnostic"] for event in program.events(output.splitlines()) if "diagnostic" in event]
        diagnostics = [program.diagnostic_of(each, self.tree) for each in said]
        if status and not any(each.severity == "error" for each in diagnostics):
            diagnostics.append(self._failure("plan", output))
        if not self._plan_file.exists():
            return ShownPlan({}, diagnostics, self._toolchain.tables)
        status, output = self._output("show", "-json", str(self._plan_file))
        document = next(program.events(output.splitlines()), None)
        if status or document is None:
            raise Failure(*diagnostics, self._failure("show", b"" if document else output))
        return ShownPlan(document, diagnostics, self._toolchain.tables, self.probes)

    def _cut(self, imports: bool, whole: bool = False) -> None:
        """Take out what leads to the real state, and unless `whole`, unknown variables. Lines keep their numbers."""
        unknown = {} if whole else self._stand_ins
        for path, file in self.settings.code.modules[0].files.items():  # `self.code` may have been read after a cut
            cuts = [b for each in file.nested("terraform") for b in each.blocks if b.kind in _STATE_SETTINGS]
            cuts += [block for block in file.nested("variable") if not unknown.keys().isdisjoint(block.labels)]
            if cuts or unknown or file.nested("import"):
                cuts += file.nested("import") if imports else ()
                _write(self._top / path, edited(path, self._originals[path], cuts, unknown))

    def _standing_in(self, code: str) -> bytes:
        source = code.encode(errors="surrogateescape")
        return hcl.with_expressions(source, self._stand_ins) if self._stand_ins else source

    def _install(self, any_version: bool) -> None:
        """Providers, only once for all versions that require the same."""
        blocks = [block for _, each in self.code.unnamed("terraform") for block in each.nested("required_providers")]
        texts = {text for block in blocks for text in block.texts()}
        known = self._toolchain.plugins.setdefault(repr([self.code.lock, sorted(texts)]), {})
        self._relay(known)
        with _installing:
            failure = self._try("init", "-backend=false")
            if failure and any_version and self.code.lock:  # nobody can mend an old commit's lock file
                (self._folder / LOCK_FILE).unlink()
                failure = self._try("init", "-backend=false")
        if failure:
            raise Failure(failure)
        if (installed := self._folder / ".terraform/providers").exists():
            kept = installed.rename(self._toolchain.scratch.fresh())
            for platform in kept.glob("*/*/*/*/*/"):
                binary = min(platform.glob("terraform-provider-*"), key=lambda path: not os.access(path, os.X_OK))
                known["/".join(platform.parts[-5:-2])] = Plugin(binary)
        # `init` has checked them against it, and each later command would read them in full to check again.
        (self._folder / LOCK_FILE).unlink(missing_ok=True)
        self._relay(known)
        versions = {source: plugin.binary.parts[-3] for source, plugin in known.items()}
        for (folder, name), text in older_settings(self.code, self._toolchain.tables, versions).items():
            if (path := (self._top / folder).resolve() / f"{_OURS}_{name}").is_relative_to(self._top):
                _write(
                    path,
                    self._standing_in(text) if folder == self.code.folder else text.encode(errors="surrogateescape"),
                )

    def _relay(self, plugins: Mapping[str, Plugin]) -> None:
        for source in plugins.keys() - self._relays.keys():
            self._relays[source] = Relay(plugins[source], self._toolchain.scratch, self._folder, self._environment)

    def _try(self, command: str, *options: str) -> Diagnostic | None:
        status, output = self._output(command, *options, "-no-color")
        return self._failure(command, output) if status else None

    def _output(self, *arguments: str) -> tuple[int, bytes]:
        with self._running(*arguments) as process:
            output = process.communicate()[0]
            return process.returncode, output

    @contextmanager
    def _running(self, *arguments: str) -> Iterator[subprocess.Popen[bytes]]:
        probes = {reading.partition(".")[0] for t in self._toolchain.tables.values() for reading in t.probes.values()}
        types = self.code.types() | probes | self._seeded_types
        with ExitStack() as stack:
            relays = {source: stack.enter_context(relay.serving(types)) for source, relay in self._relays.items()}
            environment = self._environment | ({"TF_REATTACH_PROVIDERS": json.dumps(relays)} if relays else {})
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
            command = [self._toolchain.program, *arguments]
            process = stack.enter_context(
                self._toolchain.scratch.spawn(command, cwd=self._folder, env=environment, **pipes)
            )
            stack.callback(process.kill)
            yield process

    def _failure(self, command: str, output: bytes) -> Diagnostic:
        return program.failure(self._toolchain.program, command, output, self.tree.commit)
