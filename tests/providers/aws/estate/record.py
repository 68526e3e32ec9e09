"""Applies this folder with OpenTofu against the loopback layer, records that, and has `gitstate tf` find it all again.

It takes several minutes, so it is run by hand: `pytest -s tests/providers/aws/estate/record.py`.
"""

import json
import re
import shutil
import zipfile
from dataclasses import replace

from gitstate.terraform.process.plan_json import resources_in
from gitstate_aws.terraform.table import TYPES
from tests.providers.aws.estate.recording import FOLDER, SHOWN, WRITES, texts
from tests.support.aws import services  # noqa: F401 (its edits must come first)
from tests.support.aws.conduct import edit
from tests.support.aws.emulator import parsed


@edit("cloudfront:GetDistribution")
def _lists_origin_groups(params, reply, view):
    """AWS always does, and the provider crashes otherwise."""
    reply["Distribution"]["DistributionConfig"].setdefault("OriginGroups", {"Quantity": 0})


def trim(resource):
    entry, marks = TYPES[resource["type"]], resource["sensitive_values"]
    naming = {name.partition(".")[0] for name in (*entry.key.values(), *entry.also)}
    resource["sensitive_values"] = {name: mark for name, mark in marks.items() if "true" in json.dumps(mark)}
    resource["values"] = {
        name: value
        for name, value in resource["values"].items()
        if name in naming or name == "revision" or (isinstance(value, str) and not value.startswith(("{", "[")))
    }
    for name in ("depends_on", "provider_name", "schema_version"):
        resource.pop(name, None)


def save(writes, shown):
    for resource in resources_in(shown["values"]["root_module"]):
        trim(resource)
    SHOWN.write_text(json.dumps(shown).replace('{"address"', '\n{"address"') + "\n")
    everything, lines = json.dumps([shown, [write["params"] for write in writes]], default=bytes.hex), []
    for write in writes:
        sent = json.dumps(write["params"], default=bytes.hex)
        given = {text.removeprefix("/hostedzone/"): path for path, text in texts(write.pop("reply"))}
        ids = {path: id for id, path in given.items() if len(id) >= 8 and id in everything and id not in sent}
        lines.append(json.dumps(write | {"ids": ids}, default=bytes.hex) + "\n")
    WRITES.write_text("".join(lines))


def test_record(project, aws, tofu, tmp_path, monkeypatch):
    shutil.copytree(FOLDER, project.path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.py*", "*.json*", "__*"))
    with zipfile.ZipFile(project.path / "app.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo("app.py"), "def handle(event, context): pass\n")
    project.commit_files({"gitstate.yaml": "version: 1\nproject: shop\n"})
    team, writes, forward = project.clone(tmp_path / "team").path, [], aws._forward

    def recorded(call, request):
        if call.operation == "CreateHostedZone" and "VPC" in call.params:  # AWS infers this, and moto does not
            call.params["HostedZoneConfig"]["PrivateZone"] = True
            private = b"<PrivateZone>true</PrivateZone></HostedZoneConfig>"
            request = replace(request, body=request.body.replace(b"</HostedZoneConfig>", private))
        reply = forward(call, request)
        if call.write and reply.status < 300:
            service = call.model.service_model.service_name
            said = {"service": service, "region": call.region, "operation": call.operation, "params": call.params}
            writes.append(said | {"reply": parsed(call, reply)})
        return reply

    monkeypatch.setattr(aws, "_forward", recorded)
    tofu.run(team, "init")
    tofu.run(team, "apply", "-auto-approve", "-parallelism=30")
    save(writes, tofu.json(team, "show"))
    checked = project.spawn("tf", "check", team / "terraform.tfstate")
    print(*checked.communicate(), flush=True)
    own = tofu.run(team, "plan", "-no-color")
    print("What OpenTofu would change by its own state:", *re.findall(r"# (\S+) (?:will|must) be", own), sep="\n  ")
    assert checked.returncode == 0
