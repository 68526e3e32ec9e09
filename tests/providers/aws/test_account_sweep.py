"""`make sweep-account`, on the emulator."""

import os
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.account.__main__ import main
from tests.account.choice import for_account
from tests.support.aws.cases import case_from

ACCOUNT = "123456789012"


@pytest.fixture
def sweep(aws, capsys, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    aws.page_size = None  # here the separate client goes through the layer too

    def run(*arguments, status=0):
        actual = main(["--account", ACCOUNT, *arguments])
        report = capsys.readouterr().out
        assert actual == status, report
        return report

    return run


@pytest.mark.parametrize("given", [[], ["--account", ""], ["--account", "1234"], ["--account", ACCOUNT, "aws.nothing"]])
def test_bad_arguments_make_no_call(aws, given):
    with pytest.raises(SystemExit, match="2"):
        main(given)
    assert aws.calls == []


def test_credentials_for_another_account_are_refused(aws):
    with pytest.raises(SystemExit, match=f"are for account {ACCOUNT}, not 210987654321"):
        main(["--account", "210987654321", "aws.sqs_queue"])
    assert [call.name for call in aws.calls] == ["sts:GetCallerIdentity"]


def test_what_costs_money_is_listed_and_left_out(aws, sweep):
    report = sweep("aws.kms_key", "aws.route", "aws.iam_role")
    assert "left out  aws.kms_key: it costs money: a monthly charge (--costly)" in report
    assert "left out  aws.route: it costs money: an hourly charge, for aws.nat_gateway" in report
    assert "left out  aws.iam_role: its case makes objects outside gitstate" in report
    assert aws.writes == []
    assert "would run aws.route\n" in sweep("--list", "--costly")


def test_it_passes_among_other_objects_and_leaves_only_those(aws, sweep, tmp_path):
    aws.client("sqs").create_queue(QueueName="unmarked")
    aws.client("sqs").create_queue(QueueName="marked", tags={"gitstate:owner": "shop/default"})
    aws.client("s3").create_bucket(Bucket="shop-it")
    before = aws.inventory()
    report = sweep("aws.sqs_queue", "aws.s3_bucket_policy")
    assert "0 failed, 0 skipped" in report
    assert "passed    aws.s3_bucket_policy ownership" in report
    assert report.endswith("Nothing was left behind.\n")
    assert aws.inventory() == before
    assert {call.params["Bucket"] for call in aws.calls if call.write and call.service == "s3"} == {
        f"shop-it-{ACCOUNT}"
    }
    assert [call for call in aws.calls if call.write and "marked" in str(call.params)] == []
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("tags", [{}, {"gitstate:owner": "shop/default"}])
def test_a_check_whose_key_is_taken_is_skipped(aws, sweep, tags):
    pairs = [{"Key": name, "Value": value} for name, value in ({"Name": "second"} | tags).items()]
    aws.client("ec2").create_vpc(CidrBlock="10.0.0.0/16", TagSpecifications=[{"ResourceType": "vpc", "Tags": pairs}])
    report = sweep("aws.subnet", "--check", "changes")
    assert 'skipped   aws.subnet changes: the account has aws.vpc {"tags": {"Name": "second"}} already' in report
    assert aws.writes == []


def test_a_protected_object_is_removed(aws, sweep):
    assert "1 passed" in sweep("aws.dynamodb_table", "--costly", "--check", "changes")
    assert aws.inventory() == []


def test_what_awaits_deletion_does_not_disturb_the_next_sweep(sweep):
    for _ in range(2):
        assert "1 passed" in sweep("aws.secretsmanager_secret", "--costly", "--check", "defaults")


def test_a_failure_while_the_object_is_released_leaves_nothing(aws, sweep):
    def fail_the_adoption(call):
        if call.operation == "UntagQueue" and "gitstate:owner" in call.params["TagKeys"]:
            aws.fail("TagQueue", times=1)

    aws.after = fail_the_adoption
    report = sweep("aws.sqs_queue", "--check", "ownership", status=1)
    assert "failed    aws.sqs_queue ownership, adopting it" in report
    assert report.endswith("Nothing was left behind.\n")
    assert aws.inventory() == []


def test_what_it_cannot_remove_is_reported_with_a_command_that_does(aws, sweep, project):
    aws.fail("DeleteQueue")
    left = sweep("aws.sqs_queue", "--check", "defaults", status=1).partition("Left behind:")[2]
    assert 'aws.sqs_queue {"name": "it.fifo"}' in left
    aws.heal()
    project.run("destroy", "--yes", "-C", left.partition("gitstate destroy -C ")[2].splitlines()[0])
    assert aws.inventory() == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stops_it_after_the_cleanup(aws, number, tmp_path):
    command = [sys.executable, "-m", "tests.account", "--account", ACCOUNT, "aws.subnet"]
    options = {"cwd": Path(__file__).parents[3], "env": os.environ | {"TMPDIR": str(tmp_path)}, "text": True}
    with subprocess.Popen(command, stdout=subprocess.PIPE, **options) as process:
        aws.after = lambda call: call.operation == "CreateSubnet" and process.send_signal(number)
        report = process.communicate()[0]
    assert process.returncode == 1
    assert report.endswith("The sweep was interrupted.\nNothing was left behind.\n")
    assert aws.writes.count("CreateSubnet") == 1
    assert aws.inventory() == []


def test_a_case_is_respelled_for_the_account():
    text = """
        key: {name: shop-it}
        unique: [shop-it]
        reads: {}
        base: {a: "arn:aws:s3:::shop-it/*", b: shop-item-123456789012, c: "arn:aws:iam::210987654321:root"}
        dropped: {a: 210987654321, b: 107374182400}
    """
    assert for_account(case_from(text), "000011112222").common == {
        "key": {"name": "shop-it-000011112222"},
        "dropped": {"a": "000011112222", "b": 107374182400},
        "base": {
            "a": "arn:aws:s3:::shop-it-000011112222/*",
            "b": "shop-item-000011112222",
            "c": "arn:aws:iam::000011112222:root",
        },
    }
