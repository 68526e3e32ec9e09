"""`types --terraform`."""

from dataclasses import replace

from gitstate.terraform.rebuild.keys import KeyRules
from gitstate_aws import AwsProvider


def test_it_lists_what_tf_can_find_with_the_native_types(project):
    listed = project.run("types", "--terraform", "--format", "json").document["types"]
    native = {each["name"]: each["native"] for each in listed}
    known = [name for table in KeyRules({}).tables.values() for name in (*table.types, *table.templates)]
    assert listed == [{"name": name, "native": native[name]} for name in sorted(native)]
    assert {*known, "local_file", "local_sensitive_file", "archive_file", "random_id", "terraform_data"} <= set(native)
    assert native["aws_sqs_queue"] == "aws.sqs_queue"
    assert native["aws_alb"] == "aws.lb"
    assert native["aws_s3_bucket_versioning"] == "aws.s3_bucket"
    assert set(native.values()) - {None} <= {
        each["name"] for each in project.run("types", "--format", "json").document["types"]
    }
    lines = [" ".join(line.split()) for line in project.run("types", "--terraform").stdout.splitlines()]
    assert len(lines) == 1 + len(listed)
    assert "aws_s3_bucket_versioning aws.s3_bucket, as its `versioning`" in lines


def test_a_part_that_config_cannot_declare_has_no_native_type(project, monkeypatch):
    table = KeyRules({}).tables["aws"]
    part = replace(table.types["aws_s3_bucket_versioning"], becomes=None)
    monkeypatch.setattr(AwsProvider, "terraform", lambda: replace(table, types={"aws_part": part}, templates={}))
    listed = project.run("types", "--terraform", "aws_part", "--format", "json").document["types"]
    assert listed == [{"name": "aws_part", "native": None}]
    assert project.run("types", "--terraform", "aws_part").stdout.splitlines()[1].split() == ["aws_part", "none"]


def test_what_it_refuses(project):
    assert "aws_sqs_queue" in project.run("types", "--terraform", "aws_sqs_qeue", status=1).stderr
    assert project.run("types", "--terraform", "--policy", "--format", "json", status=1).codes() == ["usage"]
