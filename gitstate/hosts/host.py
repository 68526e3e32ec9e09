"""What GitHub and GitLab have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cache

from gitstate.diagnostics import Diagnostic, Failure, error
from gitstate.hosts.schedule import Schedule
from gitstate.report.markdown_parts import MARKER, overflow_comment

_MOST_COMMENTS = 50  # on one request. GitHub takes 80 new ones a minute from a token


@dataclass(frozen=True)
class PullRequest:
    number: int
    target: str | None  # the branch that it would merge into, if this clone's remote has it
    untrusted: bool  # from a fork, so without credentials
    closed: bool = False


@dataclass(frozen=True)
class Event:
    head: str
    base: str | None = None  # None unless a push, a request or a merge queue gives one
    branch: str | None = None
    request: PullRequest | None = None
    queued: bool = False  # a trial merge, which may never land


@dataclass(frozen=True)
class RequestState:
    """As it is now. A job that is run again gets its old event."""

    is_open: bool
    head: str


@dataclass(frozen=True)
class Comment:
    id: int
    author: str
    body: str


class RequestApi(ABC):
    """One pull request, through its host's API."""

    @abstractmethod
    def state(self) -> RequestState: ...

    @abstractmethod
    def comments(self) -> list[Comment]: ...

    @abstractmethod
    def identity(self) -> str:
        """Who the token is, in the form of a comment's `author`."""

    @abstractmethod
    def add(self, body: str) -> None: ...

    @abstractmethod
    def edit(self, comment: Comment, body: str) -> None: ...

    def update_comments(self, bodies: Sequence[str], *, add: bool) -> None:
        """Update our own comments with the same first lines. Anyone can copy a marker into theirs."""
        comments, identity = self.comments(), cache(self.identity)

        def ours(start: str) -> list[Comment]:
            return [each for each in comments if each.body.startswith(start) and each.author == identity()]

        new = []
        for body in bodies:
            if earlier := ours(body.partition("\n")[0]):
                self.edit(earlier[-1], body)
            elif add:
                new.append(body)
        room, notice = max(0, _MOST_COMMENTS - len(ours(MARKER))), overflow_comment(_MOST_COMMENTS)
        for body in [*new[:room], *([notice] if new[room:] and not ours(notice.partition("\n")[0]) else ())]:
            self.add(body)


class Host(ABC):
    def __init__(self, environ: Mapping[str, str]) -> None:
        self.environ = environ

    @abstractmethod
    def event(self) -> Event: ...

    @abstractmethod
    def request_api(self, request: PullRequest) -> RequestApi | None:
        """None if this job has no token for it."""

    def request_state(self, request: PullRequest) -> RequestState | None:
        """None if this job has no token that could read it."""
        api = self.request_api(request)
        return api.state() if api else None

    @abstractmethod
    def job_url(self) -> str: ...

    @abstractmethod
    def summarize(self, markdown: str) -> None: ...

    @abstractmethod
    def annotate(self, diagnostics: Sequence[Diagnostic]) -> None: ...

    @abstractmethod
    def output_jobs(self, schedule: Schedule) -> None:
        """Hand on the jobs for the affected environments."""

    @abstractmethod
    def output_counts(self, changes: int, destroys: int) -> None:
        """Hand on a plan's size."""

    def plain_log(self) -> AbstractContextManager[None]:
        """While this lasts, nothing printed is an instruction to the host."""
        return nullcontext()

    def variable(self, name: str) -> str:
        if not self.environ.get(name):
            message = f"The variable {name}, which the CI host sets, is missing."
            raise Failure(error("ci_event", message, "In a container of your own, pass the host's variables on."))
        return self.environ[name]
