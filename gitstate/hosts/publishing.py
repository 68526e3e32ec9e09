"""A job's result, sent to where people and later jobs look: the comment, the summary, annotations and outputs."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from gitstate.apply.run import Result
from gitstate.diagnostics import Diagnostic, Failure, warning
from gitstate.hosts.host import Event, Host
from gitstate.report.markdown import result_comment
from gitstate.report.markdown_parts import LIMIT, failure_comment

_SUMMARY_LIMIT = 1_000_000  # GitHub drops a step's summary that is over 1 MiB


@dataclass(frozen=True)
class Report:
    owner: str
    result: Result | None
    problems: Sequence[Diagnostic]  # what stopped the job before it had a result

    def markdown(self, limit: int) -> str:
        return result_comment(self.result, limit) if self.result else failure_comment(self.owner, self.problems, limit)


def publish(host: Host, report: Report) -> None:
    host.summarize(report.markdown(_SUMMARY_LIMIT))
    if report.result:
        changes = report.result.plan.changes
        host.count(len(changes), sum(change.destroys for change in changes))


def comment(host: Host, event: Event, report: Report) -> list[Diagnostic]:
    """The summary has the result whether or not this works, so a failure is only a warning."""
    if event.request is None:
        return []
    try:
        forum = host.forum(event.request)
        if forum is None and not event.request.untrusted:
            return [warning("not_commented", "The request's comment was not written: this job has no token for it.")]
        if forum and forum.state().head == event.head:  # or an old run would overwrite a newer plan
            footer = f"[Job log]({quote(host.job_url(), ':/')}) for {quote(event.head)}"
            forum.keep_comment(f"{report.markdown(LIMIT)}\n\n{footer}")
    except Failure as failure:
        remedy = failure.diagnostics[0].remedy
        return [warning("not_commented", f"The request's comment was not updated. {failure}", remedy)]
    return []
