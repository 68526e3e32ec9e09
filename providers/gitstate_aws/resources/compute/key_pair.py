from __future__ import annotations

import re

from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    Filtered,
    InTerraform,
    Nothing,
    arn,
    ec2_tags,
    keyed,
    member,
    output,
)

_OPENSSH = re.compile(r"\ufeff?\s*([\w@.-]+)[ \t]+(AAAA[A-Za-z0-9+/]+=*)([ \t].*)?\s*")


def _without_comment(text: str) -> str:
    """EC2 gives the key back with the pair's name for a comment."""
    if not (match := _OPENSSH.fullmatch(text)):
        raise ValueError("expected one public key as OpenSSH writes it, such as `ssh-ed25519 AAAA...`")
    return f"{match[1]} {match[2]}"


class KeyPair(DeclaredType):
    name = "aws.key_pair"
    doc = "A public SSH key that instances can be launched with. They take its `name`."
    example = """\
admin_key:
  type: aws.key_pair
  key: {name: shop-admin}
  properties:
    public_key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f
"""
    notes = "An instance keeps the key that it was launched with. gitstate never makes or sees a private key."
    key = {"name": keyed("KeyName", "The pair's name.")}
    properties = {
        "public_key": member(
            "PublicKeyMaterial",
            "The key, as in a `.pub` file. Its comment doesn't count.",
            read="PublicKey",
            required=True,
            immutable=True,
            spell=_without_comment,
        )
    }
    outputs = {
        "arn": arn("ec2:key-pair/{name}"),
        "key_pair_id": output("KeyPairId", "The same as its `id`."),
        "fingerprint": output("KeyFingerprint", "The key's fingerprint."),
        "key_type": output("KeyType", "`rsa` or `ed25519`."),
    }
    plain = "public_key"

    service = "ec2"
    id = "{KeyPairId}"
    finds = Filtered("DescribeKeyPairs", "KeyPairs", {"name": "key-name"}, IncludePublicKey=True)
    creates = Create("ImportKeyPair", "@", taken="InvalidKeyPair.Duplicate")
    deletes = Call("DeleteKeyPair")
    tag_calls = ec2_tags("key-pair")
    data = [Nothing()]
    terraform = InTerraform(id="{name}", key={"name": "key_name"})
    absent = ("InvalidKeyPair.NotFound",)
