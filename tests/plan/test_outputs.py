import json

import pytest

from tests.support.shorthand import expression, lookup, parameter, queue, queue_url

ARN = "arn:aws:sqs:us-east-1:123456789012:orders"


def outputs(**expressions):
    return "outputs: " + json.dumps({name: expression(text) for name, text in expressions.items()})


def values(project, *arguments):
    return project.run("outputs", "--format", "json", *arguments).document["outputs"]


def test_every_form(aws, project):
    top = outputs(url="resources.q.url", facts="[resources.q.arn, resources.q.visibility_timeout_seconds]")
    project.apply({"q": queue()}, top)
    aws.clear()
    url = queue_url(aws)
    assert project.run("outputs").stdout == f'url: "{url}"\nfacts: ["{ARN}", 30]\n'
    assert project.run("outputs", "url").stdout == f"{url}\n"
    assert json.loads(project.run("outputs", "facts").stdout) == [ARN, 30]
    assert values(project, "url") == {"url": {"value": url, "sensitive": False}}
    assert "Did you mean `url`" in project.run("outputs", "urls", status=1).stderr
    assert aws.writes == []


def test_before_the_first_run(aws, project):
    project.commit({"q": queue()}, outputs(url="resources.q.url", account="providers.aws.account_id"))
    assert project.run("outputs", "--format", "json", status=1).codes() == ["not_applied"]
    assert project.run("outputs", "account").stdout == "123456789012\n"


def test_a_strangers_object_is_not_ours_to_show(aws, project):
    aws.client("sqs").create_queue(QueueName="orders")
    project.commit({"q": queue()}, outputs(url="resources.q.url"))
    assert project.run("outputs", "--format", "json", status=1).codes() == ["conflict"]


def test_a_parameter(aws, project):
    project.commit({}, "parameters: [tag]\n" + outputs(image="'shop:' ~ parameters.tag"))
    assert project.run("outputs", "--format", "json", status=1).codes() == ["parameter_unset"]
    assert project.run("outputs", "image", "--set", "tag=1.10").stdout == "shop:1.10\n"


@pytest.mark.parametrize(
    "source",
    ["secrets.TOKEN | base64", "resources.secure.value", "resources.theirs.value | upper", "[resources.q.tags]"],
)
def test_a_sensitive_output_is_never_printed(aws, project, monkeypatch, source):
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "hunter-one")
    aws.client("ssm").put_parameter(Name="theirs", Type="SecureString", Value="hunter-two")
    resources = {
        "secure": parameter("secure", "hunter-three", "SecureString"),
        "theirs": lookup("ssm_parameter", name="theirs"),
        "q": queue(tags={"Token": expression("secrets.TOKEN")}),
    }
    project.apply(resources, outputs(it=source, arn="resources.q.arn"))
    monkeypatch.delenv("GITSTATE_SECRET_TOKEN")
    assert project.run("outputs").stdout == f'it: (sensitive)\narn: "{ARN}"\n'
    assert values(project)["it"] == {"value": None, "sensitive": True}
    assert project.run("outputs", "it", status=1).stdout == ""


def test_a_secret_that_only_the_object_still_has(aws, project, monkeypatch):
    monkeypatch.setenv("GITSTATE_SECRET_TOKEN", "hunter-one")
    top = outputs(tags="resources.q.tags")
    project.apply({"q": queue(tags={"Token": expression("secrets.TOKEN")})}, top)
    monkeypatch.delenv("GITSTATE_SECRET_TOKEN")
    project.apply({"q": queue()}, top)
    assert values(project)["tags"] == {"value": None, "sensitive": True}


def test_a_looked_up_plain_parameter_is_printed(aws, project):
    aws.client("ssm").put_parameter(Name="image", Type="String", Value="ami-12c6146b")
    project.commit({"image": lookup("ssm_parameter", name="image")}, outputs(image="resources.image.value"))
    assert project.run("outputs", "image").stdout == "ami-12c6146b\n"


def test_a_property_that_only_a_read_gives_reaches_a_dependent_made_in_the_same_run(aws, project):
    made = {"type": "aws.ssm_parameter", "key": {"name": "made"}}
    made["properties"] = {"type": "SecureString", "generate": {"length": 20}}
    copy = {"type": "aws.ssm_parameter", "key": {"name": "copy"}}
    copy["properties"] = {
        "type": "SecureString",
        "value": "${{ resources.made.value }}",
        "description": "${{ resources.made.tier }}",
    }
    project.apply({"made": made, "copy": copy})
    values = aws.client("ssm").get_parameters(Names=["made", "copy"], WithDecryption=True)["Parameters"]
    assert len(values) == 2 and values[0]["Value"] == values[1]["Value"]
    assert project.reconcile().changes == []
