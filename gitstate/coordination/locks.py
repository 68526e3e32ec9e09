"""One run at a time for an owner: a lease on a ref of the remote, a local file lock, or nothing."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from gitstate.config import Header
from gitstate.coordination.lease import Lease
from gitstate.diagnostics import Diagnostic, Failure, error, warning
from gitstate.history.refs import LOCKS, LocalRefs, Refs, RemoteRefs
from gitstate.history.repository import Repository
from gitstate.sdk import Runtime

if TYPE_CHECKING:
    from filelock import BaseFileLock

LEASE_SECONDS = 90
_RENEW_AFTER = 1 / 6  # of the lease, so that several renewals can fail before it is lost
_TRUSTED = 2 / 3  # of the lease. The rest covers calls in flight and the difference between two clocks


class Lock:
    """This one is `lock: none`. `refs` is where the record is kept: beside the lock, and so here nowhere."""

    refs: Refs | None = None

    def __init__(self, owner: str) -> None:
        self.owner = owner

    def try_acquire(self, runtime: Runtime) -> Lease | None:
        """None on success, or else the lease that is in the way."""
        return None

    def release(self) -> None: ...

    def holder(self) -> Lease | None:
        return None

    def force_free(self) -> Lease | None:
        """Returns the lease that was freed."""
        return None

    @contextmanager
    def held(self, runtime: Runtime, timeout: float, notify: Callable[[Diagnostic], None]) -> Iterator[None]:
        for attempt in runtime.attempts(timeout):
            if (lease := self.try_acquire(runtime)) is None:
                break
            if timeout and attempt == 0:
                notify(warning("lock_wait", f"Waiting for the lock on {self.owner}, held by {lease.describe()}."))
        else:
            remedy = "Wait for it with --lock-timeout 10m. If that run is dead, `gitstate unlock` frees it at once."
            raise Failure(error("locked", f"{self.owner} is locked by {lease and lease.describe()}.", remedy))
        try:
            yield
        finally:
            try:
                self.release()
            except Failure as failure:
                notify(warning("lock_not_freed", f"The lock stays until it expires: {failure}"))


class LocalLock(Lock):
    """Covers one clone and its worktrees. The operating system frees it when the process ends."""

    def __init__(self, owner: str, repository: Repository) -> None:
        super().__init__(owner)
        self.refs = LocalRefs(repository)
        self._path = repository.git_directory / "gitstate" / f"{owner}.lock"
        self._note = self._path.with_suffix(".json")

    @cached_property
    def _lock(self) -> BaseFileLock:
        from filelock import FileLock

        return FileLock(self._path, blocking=False)

    def try_acquire(self, runtime: Runtime) -> Lease | None:
        try:
            self._lock.acquire()
        except TimeoutError:
            return self._noted()
        self._note.write_text(Lease.begin().dump())
        return None

    def release(self) -> None:
        self._lock.release()

    def holder(self) -> Lease | None:
        if not self._note.exists():
            return None
        try:
            with self._lock:
                return None
        except TimeoutError:
            return self._noted()

    def force_free(self) -> Lease | None:
        if lease := self.holder():
            message = f"{self.owner} is locked by {lease.describe()}, which is still running."
            raise Failure(error("locked", message, "A file lock ends with its process: stop that process."))
        return None

    def _noted(self) -> Lease:
        return Lease.parse(self._note.read_text() if self._note.exists() else "")


class GitLock(Lock):
    """A ref that points at a parentless commit of the empty tree, whose message is the lease."""

    refs: RemoteRefs

    def __init__(self, owner: str, refs: RemoteRefs, seconds: float) -> None:
        super().__init__(owner)
        self.refs, self._name, self._seconds = refs, LOCKS + owner, seconds
        self._lease = Lease.begin()
        self._commit: str | None = None
        self._trusted_until = 0.0
        self._released = threading.Event()
        self._renewer: threading.Thread | None = None

    def try_acquire(self, runtime: Runtime) -> Lease | None:
        commit = self.refs.read(self._name)
        if commit and not (lease := self._lease_at(commit)).is_abandoned():
            return lease
        self._lease = Lease.begin()
        if not self._write(commit):
            return self.holder() or Lease("a run that has just ended")
        runtime.may_write = lambda: time.time() < self._trusted_until
        self._renewer = threading.Thread(target=self._renew, args=(runtime,), daemon=True)
        self._renewer.start()
        return None

    def release(self) -> None:
        self._released.set()
        if self._renewer:
            self._renewer.join()
        if not self.refs.swap(self._name, self._commit, None) and (commit := self._ours()):
            self.refs.swap(self._name, commit, None)

    def holder(self) -> Lease | None:
        commit = self.refs.read(self._name)
        return self._lease_at(commit) if commit else None

    def force_free(self) -> Lease | None:
        while commit := self.refs.read(self._name):
            if self.refs.swap(self._name, commit, None):
                return self._lease_at(commit)
        return None

    def _renew(self, runtime: Runtime) -> None:
        while not self._released.wait(self._seconds * _RENEW_AFTER):
            with suppress(Failure):  # the remote may be back before the lease runs out
                if not self._write(self._commit) and not ((commit := self._ours()) and self._write(commit)):
                    self._trusted_until = 0
            if not runtime.may_write():
                runtime.stop("the lock was lost")
                return

    def _write(self, over: str | None) -> bool:
        # Wall-clock time, which unlike the monotonic clock goes on while a laptop sleeps.
        started = time.time()
        commit = self.refs.repository.make_empty_commit(self._lease.extended(self._seconds).dump())
        if not self.refs.swap(self._name, over, commit):
            return False
        self._commit, self._trusted_until = commit, started + self._seconds * _TRUSTED
        return True

    def _ours(self) -> str | None:
        """The lock's commit if it has our token, as after a renewal whose reply was lost."""
        commit = self.refs.read(self._name)
        return commit if commit and self._lease_at(commit).token == self._lease.token else None

    def _lease_at(self, commit: str) -> Lease:
        return Lease.parse(self.refs.repository.message(commit))


def lock_for(repository: Repository, header: Header, environment: str, seconds: float = LEASE_SECONDS) -> Lock:
    owner = f"{header.project}/{environment}"
    kind = header.lock or ("git" if repository.remote else "file")
    if kind == "none":
        return Lock(owner)
    if kind == "file":
        return LocalLock(owner, repository)
    if repository.remote is None:
        raise Failure(
            error("no_remote", "`lock: git` needs a remote, and this clone has none.", "Add one as `origin`.")
        )
    return GitLock(owner, RemoteRefs(repository, repository.remote), seconds)


def lock_beside(refs: Refs, owner: str) -> Lock:
    """The one that guards a record, for an owner whose config is not at hand."""
    return GitLock(owner, refs, LEASE_SECONDS) if isinstance(refs, RemoteRefs) else LocalLock(owner, refs.repository)
