"""A commit that doesn't load, or that a squash would drop, can still ask for an object to be spared."""

import json

import pytest

from tests.support.memory.resources import HEADER, queue, queue_names, queues

BROKEN = "  other: {type: memory.queue, key: {name: other}, depends_on: [nothing]}\n"


def config(mail="", jobs="", top="", end=""):
    blocks = (
        f"  {name}:\n    type: memory.queue\n    key: {{name: {name}}}\n{more}"
        for name, more in (("mail", mail), ("jobs", jobs))
    )
    return f"{HEADER}{top}resources:\n{''.join(blocks)}{end}"


def remove_mail_after(project, *texts):
    project.apply(queues("jobs", "mail"))
    for text in texts:
        project.commit_files({"gitstate.yaml": text})
    project.commit(queues("jobs"))


SPARING = {
    "a mistake elsewhere": config("    deletion: keep\n", end=BROKEN),
    "a file that doesn't parse": config("    deletion: protect\n", end="  other: [\n"),
    "a tab": config("\tdeletion: keep\n"),
    "no space": config("    deletion:keep\n"),
    "too little indentation": config("  deletion: keep\n"),
    "the option misspelled": config("    deleton: keep\n"),
    "the value misspelled": config("    deletion: protcet\n"),
    "another word": config("    deletion: retain\n"),
    "another option": config("    on_removal: Keep\n"),
    "a flag": config("    protected: true\n"),
    "for the project": config(top="deletion: protect\n", end=BROKEN),
    "for the environment": config(top="environments: {default: {deletion: kep}}\n"),
    "under removed": config(top="removed: {mail: keep}\n", end=BROKEN),
    "removed misspelled": config(top='remove:\n  "m*": forget\n'),
    "in JSON": json.dumps({"version": 1, "project": "shop", "resources": {"mail": queue("mail", deletion="kep")}}),
    "in UTF-16": config("    deletion: keep\r\n", end=BROKEN).encode("utf-16"),
}


@pytest.mark.parametrize("name", SPARING)
def test_a_delete_is_refused_until_removed_names_it(project, cloud, name):
    remove_mail_after(project, SPARING[name], config(end="  other: [\n"))
    assert project.reconcile(status=1).codes() == ["caution_skipped"]
    assert project.apply(queues("jobs", "more"), status=1).codes() == ["caution_skipped"]
    assert queue_names(cloud) == ["jobs", "mail"]
    assert project.apply(queues("jobs"), "removed: {mail: if_empty}").changes == ["delete mail"]


SILENT = {
    "nothing": [config(end=BROKEN)],
    "another resource": [config(jobs="    deletion: keep\n", end=BROKEN)],
    "another environment": [config(top="environments:\n  default:\n  prod:\n    deletion: protect\n", end=BROKEN)],
    "another address": [config(top="removed: {jobs: keep}\n", end=BROKEN)],
    "force": [config("    deletion: force\n", top="removed: {mail: if_empty}\n", end=BROKEN)],
    "a comment": [config("    # deletion: keep\n", end=BROKEN)],
    "what a later commit took back": [config("    deletion: keep\n", end=BROKEN), config()],
}


@pytest.mark.parametrize("name", SILENT)
def test_a_commit_that_says_nothing_of_it_is_only_skipped(project, cloud, name):
    remove_mail_after(project, *SILENT[name])
    assert project.reconcile().changes == ["delete mail"]


def test_a_step_of_a_merged_branch(project, cloud):
    project.apply(queues("jobs", "mail"))
    project.git("switch", "--quiet", "--create", "feature")
    project.commit_files({"gitstate.yaml": config("    deletion: keep\n", end=BROKEN)})
    project.commit(queues("jobs"))
    project.git("switch", "--quiet", "main")
    project.git("merge", "--quiet", "--no-ff", "--no-edit", "feature")
    assert project.run("diff", "HEAD~1..HEAD", "--format", "json", status=1).codes() == ["caution_skipped"]
    assert project.reconcile(status=1).codes() == ["caution_skipped"]


@pytest.mark.parametrize(("spared", "codes"), [("web", ["caution_skipped"]), ("other", [])])
def test_an_annotation_in_a_manifest(project, spared, codes):
    def manifests(*names, spared=None):
        notes = {spared: "  annotations:\n    gitstate/deletion: kep\n"}
        texts = (f"apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n{notes.get(name, '')}" for name in names)
        return {"all.yaml": "---\n".join(texts)}

    header = "version: 1\nproject: shop\nproviders:\n  kubernetes: {context: here, manifests: [all.yaml]}\n"
    project.commit_files({"gitstate.yaml": header} | manifests("web", "other"))
    project.commit_files(manifests("web", "other", spared=spared))
    project.commit_files(manifests("other"))
    assert project.run("diff", "HEAD~1..HEAD", "--format", "json", status=len(codes)).codes() == codes


@pytest.mark.parametrize("command", ["plan", "diff"])
@pytest.mark.parametrize(
    ("step", "top", "policy"),
    [
        ({"mail": queue("mail", deletion="keep")}, "", "keep"),
        ({"mail": queue("mail", lookup=True)}, "", "keep"),
        ({}, "removed: {mail: forget}", "forget"),
    ],
)
def test_a_branch_whose_squash_would_delete_is_refused(project, cloud, command, step, top, policy):
    project.apply(queues("jobs", "mail"))
    project.git("switch", "--quiet", "--create", "feature")
    project.commit(queues("jobs") | step, top)
    project.commit(queues("jobs"))
    refused = project.run(command, "main...feature", "--format", "json", status=1)
    assert refused.codes() == ["squash_would_delete"]
    assert f"removed:\n    mail: {policy}" in refused.document["diagnostics"][0]["remedy"]
    project.commit(queues("jobs"), f"removed: {{mail: {policy}}}")
    assert "delete mail" not in project.run(command, "main...feature", "--format", "json").changes
