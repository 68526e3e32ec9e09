"""What OpenTofu did when it applied this folder, and a way to do the same to moto without it."""

import json
import re
from pathlib import Path

import boto3

from tests.support.aws.conduct import edit

FOLDER = Path(__file__).parent
WRITES, SHOWN = FOLDER / "writes.jsonl", FOLDER / "shown.json"


@edit("s3:GetBucketAcl")
def _log_delivery_has_both_grants(params, reply, view):
    """moto lists only the first."""
    logging = [grant for grant in reply["Grants"] if grant["Grantee"].get("URI", "").endswith("/LogDelivery")]
    reply["Grants"] += [grant | {"Permission": "WRITE"} for grant in logging]


def texts(value, path=""):
    """Each text in a reply, by its path."""
    if isinstance(value, str):
        yield path, value
    elif isinstance(value, dict | list):
        for step, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from texts(item, f"{path}/{step}")


def replay(aws):
    """Make the objects, as a team would have that never heard of gitstate. Gives `show -json` with their new ids."""
    renamed, clients = {"gitstate:owner": "team"}, {}

    def current(text):
        return re.sub("|".join(map(re.escape, sorted(renamed, key=len, reverse=True))), lambda m: renamed[m[0]], text)

    for line in WRITES.read_text().splitlines():
        write = json.loads(line)
        place = write["service"], write["region"]
        if place not in clients:
            clients[place] = boto3.client(*place)
        params = json.loads(current(json.dumps(write["params"])))
        if code := params.get("Code"):
            code["ZipFile"] = bytes.fromhex(code["ZipFile"])
        reply = dict(texts(clients[place]._make_api_call(write["operation"], params)))
        for path, old in write["ids"].items():
            renamed[old] = new = reply[path].removeprefix("/hostedzone/")
            if ":elasticloadbalancing:" in old:  # `arn_suffix` has only the end
                renamed[old.rpartition("/")[2]] = new.rpartition("/")[2]
    return json.loads(current(SHOWN.read_text()))
