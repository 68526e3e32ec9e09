"""Every type through `gitstate.sdk.testing`, with the case of its name in sweep/. docs/aws-tests.md has the format."""

import os
import re
import zlib
from functools import cache
from operator import attrgetter
from types import SimpleNamespace

import pytest
from botocore.session import Session

from gitstate.history.repository import Repository
from gitstate_aws import AwsProvider, connection
from gitstate_aws.declared import DeclaredType
from tests.support.aws import evidence
from tests.support.aws.cases import EMULATORS, FOLDER, case_from, case_of, file_of
from tests.support.aws.sweep import AwsSweep

MANAGED = [kind for kind in AwsProvider.types if not kind.lookup_only]
SAMPLE = {  # what the quick tier sweeps, on moto
    "aws.cloudfront_origin_access_control",
    "aws.cloudwatch_event_rule",
    "aws.cloudwatch_log_group",
    "aws.ecr_repository",
    "aws.iam_policy",
    "aws.kms_alias",
    "aws.s3_bucket_policy",
    "aws.secretsmanager_secret",
    "aws.sqs_queue",
    "aws.vpc",
}
LASTING_QUESTION = re.compile(
    r"remote|mktree|rev-parse --(show-|git-common).*|(cat-file|ls-tree|rev-list|rev-parse) (?!.*(HEAD|refs/)).*\w{40}.*"
)


def test_every_type_with_a_case_is_in_the_catalog():
    names = sorted(f"aws.{file.stem}" for file in FOLDER.glob("*.yaml"))
    assert sorted(kind.name for kind in MANAGED) == names
    assert [AwsProvider.type_named(name).name for name in names] == names
    assert set(names) >= SAMPLE
    assert AwsProvider.type_named("aws.routing") is None  # a module, but no type


@pytest.fixture(scope="module")
def lasting_clients():
    """Spares each of a thousand commands the building of its session and its clients."""
    clients, create = {}, Session.create_client

    def lasting(session, service, **options):
        place = service, options["region_name"], os.environ["AWS_ENDPOINT_URL"]
        if options.get("endpoint_url"):  # the separate client
            return create(session, service, **options)
        return clients.get(place) or clients.setdefault(place, create(session, service, **options))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Session, "create_client", lasting)
        patch.setattr(connection, "_session", cache(connection._session))
        yield


@pytest.fixture
def lasting_git_answers(monkeypatch):
    """Starting git is half of a check's cost, and a third of what a run asks can't change in one repository."""
    answers, run = {}, Repository.run

    def lasting(repository, *arguments, **options):
        if not LASTING_QUESTION.fullmatch(" ".join(arguments)):
            return run(repository, *arguments, **options)
        if arguments not in answers:
            answers[arguments] = run(repository, *arguments, **options)
        return answers[arguments]

    monkeypatch.setattr(Repository, "run", lasting)


@pytest.mark.parametrize("kind", MANAGED, ids=attrgetter("name"))
def test_metadata(kind):
    AwsSweep(kind).run("metadata")
    case = case_of(kind.name)
    assert [name for name in case.stubbed if f"`{name}`" not in kind.notes] == []
    assert case.emulators
    assert set(case.emulators) <= set(EMULATORS)
    assert set(case.lacks) <= {*case.emulators, "aws"}
    never_set = [name for name in kind.properties if all(name in case.lacks.get(each, ()) for each in case.emulators)]
    assert never_set == [], "What no emulator has belongs under `stubbed`."


@pytest.mark.parametrize(
    ("case", "played", "said"),
    [
        ("", 0, "on moto, and has never run on real AWS."),
        ("emulators: [ministack]", 4, "on ministack, and has never run on real AWS."),
        ("emulators: [ministack, moto]\nlacks: {ministack: [tags]}", 0, "on moto and ministack (in part), and has"),
        ("", 1, "stand-ins for some of its calls."),
        ("", 3, "stand-ins for most of its calls."),
        ("", 4, "stand-ins for all of its calls."),
    ],
)
def test_a_page_says_what_its_type_has_run_on(case, played, said, monkeypatch):
    calls = ["shield:Get", "shield:Create", "shield:Update", "shield:Delete"]
    permissions = SimpleNamespace(read=calls[:1], write=["iam:PassRole", *calls[1:]])
    monkeypatch.setattr(evidence, "case_of", lambda name: case_from(f"reads: {{}}\n{case}"))
    monkeypatch.setattr(evidence, "STAND_INS", {name: [print] for name in calls[:played]})
    line = evidence.what_it_has_run_on(SimpleNamespace(name="aws.it", lookup_only=False, permissions=permissions))
    assert said in line
    assert ("stand-ins" in line) == ("stand-ins" in said)


def _is_sampled(kind):
    """Declared types share one engine, so CI puts a fixed quarter through the checks that mostly test that."""
    return not issubclass(kind, DeclaredType) or kind.name in SAMPLE or zlib.crc32(kind.name.encode()) % 4 == 0


def sweeps():
    for kind in MANAGED:
        if file_of(kind.name).exists():  # or else a test above fails
            case = case_of(kind.name)
            for emulator in case.emulators:
                marks = [] if emulator == "moto" and kind.name in SAMPLE else [pytest.mark.slow]
                checks = case.checks_on(emulator)
                main = "changes" if "changes" in checks else "examples"
                for check in checks:
                    is_repeat = emulator != "moto" and "moto" in case.emulators and check in case.checks_on("moto")
                    is_the_engines = check != main and not _is_sampled(kind)
                    long = [pytest.mark.long] if is_repeat or is_the_engines else []
                    yield pytest.param(kind, emulator, check, id=f"{kind.name}-{emulator}-{check}", marks=marks + long)


@pytest.mark.parametrize(("kind", "emulator", "check"), list(sweeps()))
def test_sweep(kind, emulator, check, lasting_clients, lasting_git_answers, request):
    aws = request.getfixturevalue({"moto": "aws", "ministack": "ministack"}[emulator])
    for service, method, params in case_of(kind.name).setup:
        getattr(aws.client(service), method)(**params)
    AwsSweep(kind, aws).run(check)
