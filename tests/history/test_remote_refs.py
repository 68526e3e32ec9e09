"""Reading gitstate's refs from a host that has many of its own."""

import pytest

from gitstate.history.branches import branch_tip
from gitstate.history.refs import LOCKS, RemoteRefs
from gitstate.history.repository import GitError, Repository

PROD = f"{LOCKS}shop/prod"


@pytest.fixture
def host(project, tmp_path):
    """The clone's view of the remote, and the commit that all of the remote's refs have."""
    project.git("commit", "--allow-empty", "-m", "one")
    project.git("init", "--bare", str(tmp_path / "host"))
    project.git("remote", "add", "origin", str(tmp_path / "host"))
    names = ("refs/heads/main", "refs/pull/1/head", PROD, f"{PROD}-eu")
    project.git("push", "origin", *(f"HEAD:{name}" for name in names))
    return RemoteRefs(Repository(project.path), "origin"), project.git("rev-parse", "HEAD").strip()


def test_the_refs_of_pull_requests_are_never_sent(project, host, tmp_path, monkeypatch):
    (refs, commit), before = host, project.git("for-each-ref")
    monkeypatch.setenv("GIT_TRACE_PACKET", str(tmp_path / "packets"))
    assert refs.listed(PROD, f"{LOCKS}shop/none") == {PROD: commit}
    assert refs.read_all(f"{LOCKS}*", PROD) == {PROD: commit, f"{PROD}-eu": commit}
    assert (refs.has(commit), branch_tip(refs.repository, "main")) == (True, commit)
    packets = (tmp_path / "packets").read_text()
    assert (PROD in packets, "refs/pull/" in packets) == (True, False)
    assert project.git("for-each-ref") == before


def test_a_fetch_that_fails_hides_no_ref(host, monkeypatch):
    def refuse(*_, **__):
        raise GitError("fetch", "not our ref")

    refs, commit = host
    monkeypatch.setattr(Repository, "fetch", refuse)
    assert refs.listed(PROD) == {PROD: commit}
