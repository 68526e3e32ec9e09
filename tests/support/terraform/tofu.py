"""OpenTofu, and an environment in which it reaches no registry and no host but ours."""

import json
import subprocess
from dataclasses import replace
from pathlib import Path

from tests.support.aws.conduct import edit
from tests.support.aws.server import Reply, Server

_DENIED = b"<Error><Code>AccessDenied</Code><Message>It is not authorized to perform: s3:%s</Message></Error>"
_KEEPS_TAGS = "buckets keep the tags of their create call"
_MAKERS = {"postgresql": "cyrilgdn"}  # conda-forge files every provider under `hashicorp`


def provider_block(owner='"shop/default"', more="", region="us-east-1"):
    """`owner` is an expression, or `None` for a block without the mark."""
    mark = f'  default_tags {{\n    tags = {{ "gitstate:owner" = {owner} }}\n  }}\n' if owner else ""
    settings = f'  region = "{region}"\n  s3_use_path_style = true\n  skip_metadata_api_check = true\n'
    return f'provider "aws" {{\n{settings}  {more}\n{mark}}}\n'


@edit("s3:CreateBucket")
def _tags_at_creation(params, reply, view):
    """moto drops them, which gitstate's own bucket type makes up for and Terraform's does not."""
    tags = params.get("CreateBucketConfiguration", {}).get("Tags")
    if tags and view.memory.get(_KEEPS_TAGS):
        view.client("s3").put_bucket_tagging(Bucket=params["Bucket"], Tagging={"TagSet": tags})


class Tofu:
    """`strays` lists the requests for any other host. They end at a proxy of our own."""

    def __init__(self, program, folder):
        self.program, self.strays = Path(program), []
        mirror = folder / "mirror" / "registry.opentofu.org"
        for platform in (self.program.resolve().parents[1] / "plugins").glob("*/*/*/*/*"):
            namespace, name, *rest = platform.parts[-4:]
            for copy in {mirror.joinpath(each, name, *rest) for each in (namespace, _MAKERS.get(name, namespace))}:
                copy.mkdir(parents=True, exist_ok=True)
                for binary in platform.iterdir():
                    if not (copy / binary.name).exists():
                        (copy / binary.name).symlink_to(binary)
        settings = folder / "tofurc"
        settings.write_text(f'provider_installation {{\n  filesystem_mirror {{ path = "{mirror.parent}" }}\n}}\n')
        self._proxy = Server(self._answer)
        self.environment = {
            "TF_CLI_CONFIG_FILE": str(settings),
            "CHECKPOINT_DISABLE": "1",
            "HTTP_PROXY": self._proxy.url,
            "HTTPS_PROXY": self._proxy.url,
        }

    def plugin(self, name):
        return next(self.program.resolve().parents[1].glob(f"plugins/*/*/{name}/*/*/*"))

    def prepare(self, aws):
        aws.memory[_KEEPS_TAGS] = True
        aws.page_size = None
        self._aws = aws

    def close(self):
        self._proxy.close()

    def run(self, folder, *arguments):
        """Run it as a team would, with a state of its own in the folder. Returns what it printed."""
        done = subprocess.run([self.program, *arguments], cwd=folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def json(self, folder, *arguments):
        return json.loads(self.run(folder, *arguments, "-json"))

    def _answer(self, request):
        """The provider puts the account in front of the host for S3 Control, and falls back on S3 when refused."""
        if (path := "/v20180820/configuration/publicAccessBlock") in request.url:
            return self._aws._answer(replace(request, url=self._aws.url + path))
        if "/v20180820/tags/" not in request.url:
            self.strays.append(request.url)
        action = {"GET": b"ListTagsForResource", "POST": b"TagResource"}.get(request.method, b"UntagResource")
        return Reply(403, b"<ErrorResponse>%s</ErrorResponse>" % (_DENIED % action))
