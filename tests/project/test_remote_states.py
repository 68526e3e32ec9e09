"""Which project a `terraform_remote_state` block means, from the files alone."""

import json
from contextlib import closing

import pytest

from gitstate.config import Estate
from gitstate.history.repository import Repository
from gitstate.history.stores import WorkingStore

S3 = 'bucket = "b"\nkey = "net"\n'
BOTH = {"environments": {"dev": None, "prod": None}, "terraform": {"workspaces": True}}


def producer(backend, name="net", code='output "id" { value = "x" }\n', **config):
    text = f"terraform {{\n{backend}\n}}\n{code}"
    return {f"{name}/gitstate.yaml": json.dumps({"version": 1, "project": name, **config}), f"{name}/main.tf": text}


def block(kind, config, more="", output="id"):
    text = f'data "terraform_remote_state" "it" {{\nbackend = "{kind}"\nconfig = {{\n{config}\n}}\n{more}\n}}\n'
    return text + f'output "id" {{ value = data.terraform_remote_state.it.outputs.{output} }}\n'


def read_by_app(project, past=False):
    with closing(Repository(project.path)) as repository:
        return sorted(Estate.of(WorkingStore(repository)).loaded("app", "default", past=past).tree.reads)


CASES = {
    "s3": (f'backend "s3" {{\n{S3}}}', {}, block("s3", S3 + 'region = "x"'), "net/default"),
    "another key": (f'backend "s3" {{\n{S3}}}', {}, block("s3", 'bucket = "b"\nkey = "nets"'), None),
    "a workspace": (f'backend "s3" {{\n{S3}}}', BOTH, block("s3", S3, 'workspace = "prod"'), "net/prod"),
    "a workspace's key": (
        f'backend "s3" {{\n{S3}}}',
        BOTH,
        block("s3", 'bucket = "b", key = "env:/dev/net"'),
        "net/dev",
    ),
    "variables": (
        f'backend "s3" {{\n{S3}}}',
        {},
        'variable "k" { default = "e" }\nlocals { b = "b" }\n' + block("s3", 'bucket = local.b\nkey = "n${var.k}t"'),
        "net/default",
    ),
    "partial": ('backend "s3" {}', {}, block("s3", S3), None),
    "completed": (
        'backend "s3" { bucket = "b" }',
        {**BOTH, "terraform": {"backend": {"key": "${{ environment }}/net"}}},
        block("s3", 'bucket = "b"\nkey = "prod/net"'),
        "net/prod",
    ),
    "no backend": ("", {}, block("local", 'path = "${path.module}/../net/terraform.tfstate"'), "net/default"),
    "gcs": (
        'backend "gcs" {\nbucket = "b"\nprefix = "n/"\n}',
        {},
        block("gcs", 'bucket = "b"\nprefix = "n"'),
        "net/default",
    ),
    "cloud": (
        'cloud {\norganization = "o"\nworkspaces { name = "w" }\n}',
        {},
        block("remote", 'organization = "o"\nworkspaces = { name = "w" }'),
        "net/default",
    ),
    "a prefix": (
        'backend "remote" {\norganization = "o"\nworkspaces { prefix = "net-" }\n}',
        BOTH,
        block("remote", 'organization = "o"\nworkspaces = { name = "net-dev" }'),
        "net/dev",
    ),
    "another backend": ('backend "etcdv3" { prefix = "p" }', {}, block("etcdv3", 'prefix = "p"'), "net/default"),
    "switched off": (f'backend "s3" {{\n{S3}}}', {}, block("s3", S3, "count = 0"), None),
}


@pytest.mark.parametrize(("backend", "config", "code", "owner"), CASES.values(), ids=CASES)
def test_a_block_is_tied_to_the_project_whose_backend_it_names(project, backend, config, code, owner):
    project.commit_files(producer(backend, **config) | producer("", "app", code))
    assert read_by_app(project) == ([owner] if owner else [])


def test_only_a_reader_of_the_project_is_affected_by_it(project):
    backend = f'backend "s3" {{\n{S3}}}'
    foreign = producer("", "other", block("s3", 'bucket = "theirs"\nkey = "net"'))
    project.commit_files(producer(backend) | producer("", "app", block("s3", S3)) | foreign)
    project.commit_files(producer(backend, code='output "id" { value = "y" }\n'))
    entries = project.run("affected", "HEAD~1..HEAD").document["include"]
    assert [(each["project"], each["stage"]) for each in entries] == [("net", 0), ("app", 1)]


@pytest.mark.parametrize(
    ("code", "theirs", "section", "said"),
    [
        (block("s3", S3, output="idd"), "", {}, "Did you mean `id`"),
        (block("s3", S3), block("local", 'path = "../app/terraform.tfstate"').replace('"id"', '"b"'), {}, "cycle"),
        (block("s3", S3), "", {"remote_state": {"data.terraform_remote_state.is": "net"}}, "has no block"),
        (block("s3", S3), "", {"remote_state": {"data.terraform_remote_state.it": "net/prod"}}, "no environment"),
    ],
)
def test_what_cannot_be_tied_is_an_error_at_the_head_and_still_loads_in_history(project, code, theirs, section, said):
    files = producer(f'backend "s3" {{\n{S3}}}', code='output "id" { value = "x" }\n' + theirs)
    project.commit_files(files | producer("", "app", code, terraform=section))
    assert said in project.run("validate", "-C", "app", status=1).stderr
    assert read_by_app(project, past=True) in ([], ["net/default"])
