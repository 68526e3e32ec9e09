"""Which command a CI job comes to for a root module. Terraform is not installed, so each stops where it would start."""

from tests.terraform.estate import commit, topic


def test_each_job_runs_its_tf_command_or_says_why_not(project, monkeypatch, tmp_path):
    top = 'environments: {default: {}, "pr-*": {}}\nterraform: {binary: no-such-tofu}'
    base, head = commit(project, "", top), commit(project, topic("alerts"), top)
    for name in ("GITHUB_ACTIONS", "GITLAB_TOKEN", "CI_JOB_TOKEN", "CI_COMMIT_BRANCH"):
        monkeypatch.delenv(name, raising=False)

    def given(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, str(value))

    def job(name, *arguments, status=1, environment="default"):
        return project.run("ci", name, "--env", environment, *arguments, status=status).stderr

    def runs(command, log):
        return f"gitstate tf {command}" in log and "no-such-tofu" in log

    given(GITLAB_CI="true", CI_PROJECT_DIR=tmp_path, CI_COMMIT_SHA=head, CI_MERGE_REQUEST_IID="")
    for name, command in {"plan": "plan", "reconcile": "apply", "destroy": "destroy"}.items():
        assert runs(command, job(name))
    assert "gitstate drift" in (log := job("drift")) and "no-such-tofu" in log
    assert "no parameters" in job("reconcile", "--parameters", "a=1")

    request = {"IID": 7, "PROJECT_ID": 3, "SOURCE_PROJECT_ID": 3, "TARGET_BRANCH_NAME": "gone", "DIFF_BASE_SHA": base}
    given(CI_PROJECT_ID=3, **{f"CI_MERGE_REQUEST_{name}": value for name, value in request.items()})
    assert runs("apply", job("preview", environment="pr-7"))
    given(CI_MERGE_REQUEST_SOURCE_PROJECT_ID=4)
    assert "nothing is compared" in job("plan", status=0)
    assert "never run" in job("drift", status=0)
