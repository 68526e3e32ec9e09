"""Shorthand for root modules and for `gitstate tf`."""

from tests.support.terraform.tofu import provider_block

OWNER = "shop/default"
CONFIG = "version: 1\nproject: shop\n"


def commit(project, code, top="", folder=".", name="shop"):
    files = {
        "gitstate.yaml": f"version: 1\nproject: {name}\n{top}\n",
        "providers.tf": provider_block(f'"{name}/default"'),
        "main.tf": code,
    }
    return project.commit_files({f"{folder}/{path}": text for path, text in files.items()})


def resource(kind, label, *lines, **texts):
    body = [*(f'{name} = "{text}"' for name, text in texts.items()), *lines]
    return f'resource "{kind}" "{label}" {{\n' + "".join(f"  {line}\n" for line in body) + "}\n"


def topic(name, *lines):
    return resource("aws_sns_topic", name, *lines, name=name)


def apply(project, *arguments, **options):
    return project.run("tf", "apply", *arguments, "--yes", "--format", "json", **options)


def plan(project, *arguments, **options):
    return project.run("tf", "plan", *arguments, "--format", "json", **options)


def problems(result, severity="error"):
    found = [each for each in result.document["diagnostics"] if each["severity"] == severity]
    return sorted((each["code"], each["address"]) for each in found)


def names(aws, region="us-east-1", owner=OWNER):
    return sorted(name for _, name, mark in aws.inventory(region) if mark == owner)
