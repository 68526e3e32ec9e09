"""The sweep's project, with what only our own tests need."""

import subprocess
import sys

from gitstate.sdk.testing import project
from tests.support.memory import resources as memory

HEADER = "version: 1\nproject: shop\nproviders:\n  aws: {region: us-east-1}\n"


class Project(project.Project):
    header = HEADER

    def clone(self, path, *options):
        self.git("clone", "--quiet", *options, self.path.as_uri(), str(path))
        return type(self)(path)

    def lose_refs(self):
        """As a move to another host would."""
        for name in self.git("for-each-ref", "--format=%(refname)", "refs/gitstate").split():
            self.git("update-ref", "-d", name)

    def spawn(self, *arguments, **options):
        """Start the command line as a process of its own."""
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-m", "gitstate", *arguments], cwd=self.path, **pipes | options)

    def plan(self, *arguments, **options):
        return self.run("reconcile", *arguments, "--dry-run", "--format", "json", **options)

    def apply(self, resources="", top="", *, status=0, **options):
        """Commit, then reconcile."""
        self.commit(resources, top, **options)
        return self.reconcile(status=status)


class MemoryProject(Project):
    header = memory.HEADER
