"""A job's result, sent to where people and later jobs look: the comment, the summary, annotations and outputs."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from urllib.parse import quote

from gitstate.apply.estate import EstateResult
from gitstate.apply.run import Result
from gitstate.diagnostics import Diagnostic, Failure, warning
from gitstate.hosts.host import Event, Host
from gitstate.hosts.schedule import Schedule
from gitstate.report.estate.markdown import estate_comment
from gitstate.report.markdown import result_comment
from gitstate.report.markdown_parts import LIMIT, affected_summary, failure_comment, unaffected_comment
from gitstate.safety.findings.siblings import waiting_deletes

_SUMMARY_LIMIT = 1_000_000  # GitHub drops a step's summary that is over 1 MiB


@dataclass(frozen=True)
class JobResult:
    owner: str
    result: Result | None
    problems: Sequence[Diagnostic]  # what stopped the job before it had a result
    estate: EstateResult | None = None  # in the place of `result`, for several projects

    def markdown(self, limit: int) -> str:
        if self.estate:
            return estate_comment(self.estate, limit)
        return result_comment(self.result, limit) if self.result else failure_comment(self.owner, self.problems, limit)


def publish(host: Host, job: JobResult) -> None:
    host.summarize(job.markdown(_SUMMARY_LIMIT))
    if job.result or job.estate:
        results = job.estate.results if job.estate else [job.result] if job.result else []
        changes = [change for result in results for change in result.plan.changes]
        lasts = [last for part in job.estate.parts for last in part.results[-1:]] if job.estate else results
        changes += [each.change for last in lasts for each in waiting_deletes(last.plan)]
        host.output_counts(len(changes), sum(change.destroys for change in changes))


def publish_jobs(
    host: Host, event: Event, schedule: Schedule, searched: Collection[str], problems: Sequence[Diagnostic]
) -> list[Diagnostic]:
    """An environment that gets no job would keep the comment of an earlier push, so that is withdrawn here."""
    owners = [job.name for job in schedule.listed]
    host.output_jobs(schedule)
    host.summarize(affected_summary(owners, problems, _SUMMARY_LIMIT))
    withdrawals = [unaffected_comment(owner) for owner in searched if owner not in owners]
    return _update_comments(host, event, withdrawals, add=False) if withdrawals else []


def comment(host: Host, event: Event, job: JobResult, *, apart: bool = False) -> list[Diagnostic]:
    """With `apart`, each project keeps the comment that it would have if it had a job to itself."""
    bodies = [result_comment(each) for each in job.estate.results] if job.estate and apart else [job.markdown(LIMIT)]
    return _update_comments(host, event, bodies, add=True)


def _update_comments(host: Host, event: Event, bodies: Sequence[str], *, add: bool) -> list[Diagnostic]:
    """The summary has the result whether or not this works, so a failure is only a warning."""
    if event.request is None:
        return []
    try:
        api = host.request_api(event.request)
        if api is None and add and not event.request.untrusted:
            return [warning("not_commented", "The request's comment was not written: this job has no token for it.")]
        if api and api.state().head == event.head:  # or an old run would overwrite a newer plan
            footer = f"[Job log]({quote(host.job_url(), ':/')}) for {quote(event.head)}"
            api.update_comments([f"{body}\n\n{footer}" for body in bodies], add=add)
    except Failure as failure:
        remedy = failure.diagnostics[0].remedy
        return [warning("not_commented", f"The request's comment was not updated. {failure}", remedy)]
    return []
