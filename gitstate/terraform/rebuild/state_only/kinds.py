"""The types that have no object, with the arguments that decide their values, and the types that give a secret once."""

from __future__ import annotations

import re
from collections.abc import Mapping

from gitstate.config.terraform.syntax import Block
from gitstate.sdk import Values
from gitstate.terraform.process.local_files import PATHS

CLASSES = ("upper", "lower", "numeric", "special")
UNITS = ("years", "months", "days", "hours", "minutes", "seconds")

_TEXT = {
    **dict.fromkeys(("length", "override_special", "keepers")),
    **dict.fromkeys(CLASSES, True),
    **{f"min_{name}": 0 for name in CLASSES},
}
# Each argument has its default, which is left out of what a value is derived from. So these must never change.
RANDOM: Mapping[str, Values] = {
    "random_bytes": dict.fromkeys(("length", "keepers")),
    "random_id": dict.fromkeys(("byte_length", "prefix", "keepers")),
    "random_integer": dict.fromkeys(("min", "max", "seed", "keepers")),
    "random_password": _TEXT,
    "random_pet": {"length": 2, "prefix": None, "separator": "-", "keepers": None},
    "random_shuffle": dict.fromkeys(("input", "result_count", "seed", "keepers")),
    "random_string": _TEXT,
    "random_uuid": {"keepers": None},
    "random_uuid4": {"keepers": None},
}
TIMES: Mapping[str, Values] = {
    "time_static": dict.fromkeys(("rfc3339", "triggers")),
    "time_offset": dict.fromkeys(("base_rfc3339", "triggers", *(f"offset_{unit}" for unit in UNITS))),
    "time_rotating": dict.fromkeys(("rfc3339", "rotation_rfc3339", "triggers", *(f"rotation_{u}" for u in UNITS))),
}
ONE_SHOTS: Mapping[str, Values] = {
    "null_resource": {"triggers": None},
    "terraform_data": {"triggers_replace": None},
    "time_sleep": {"triggers": None},
}
ARGUMENTS: Mapping[str, Values] = {
    **RANDOM,
    **TIMES,
    **ONE_SHOTS,
    "tls_private_key": {"algorithm": None, "rsa_bits": 2048, "ecdsa_curve": "P224"},
}

_PUBLIC = ("pem", "openssh", "fingerprint_md5", "fingerprint_sha256")
GIVEN_ONCE: Mapping[str, tuple[str, ...]] = {
    "tls_private_key": (
        *(f"private_key_{form}" for form in ("pem", "openssh", "pem_pkcs8")),
        *(f"public_key_{form}" for form in _PUBLIC),
        "id",
    ),
    "aws_iam_access_key": (
        "secret",
        "ses_smtp_password_v4",
        "encrypted_secret",
        "encrypted_ses_smtp_password_v4",
        "key_fingerprint",
    ),
    "aws_codebuild_webhook": ("secret",),
    "aws_ssm_activation": ("activation_code",),
    "aws_iam_virtual_mfa_device": ("base_32_string_seed", "qr_code_png"),
    "aws_iam_service_specific_credential": ("service_password", "service_credential_secret"),
    "aws_iam_user_login_profile": ("password", "encrypted_password", "key_fingerprint"),
    "aws_iot_certificate": ("private_key", "public_key"),
    "aws_grafana_workspace_api_key": ("key",),
    "aws_grafana_workspace_service_account_token": ("key",),
    "aws_lightsail_bucket_access_key": ("secret_access_key",),
    "aws_lightsail_key_pair": ("private_key", "public_key", "encrypted_private_key", "encrypted_fingerprint"),
}
"""The attributes that a create gives and no read does."""

MADE: Mapping[str, tuple[str, ...]] = {
    "random_bytes": ("base64", "hex"),
    "random_id": ("hex", "id", "b64_url", "b64_std", "dec"),
    "random_password": ("result", "bcrypt_hash"),
    "random_pet": ("id",),
    **dict.fromkeys(("random_integer", "random_shuffle", "random_string", "random_uuid", "random_uuid4"), ("result",)),
    **GIVEN_ONCE,
}
"""The attributes that hold a value, with the usual one first."""

ID_IS_RESULT = ("random_integer", "random_string", "random_uuid", "random_uuid4")

STORES: Mapping[str, tuple[str, ...]] = {
    "aws_ssm_parameter": ("value", "insecure_value"),
    "aws_secretsmanager_secret_version": ("secret_string",),
    "kubernetes_secret": ("data",),
    "kubernetes_secret_v1": ("data",),
}
"""The attributes that Terraform reads back as they were written."""

IMPURE = frozenset({"timestamp", "plantimestamp", "uuid", "bcrypt"})

_REPLACER = re.compile(r"([\w-]+\.[\w-]+)(?:\[([^\]]*)\])?")


def is_state_only(type: str) -> bool:
    return type in ONE_SHOTS or type in PATHS or type.startswith(("random_", "time_", "tls_"))


def deciding(block: Block) -> frozenset[str]:
    """The arguments whose change gives a resource a new value, or runs it again."""
    ignored = set(re.findall(r"\w+", block.lifecycle("ignore_changes") or ""))
    names = ARGUMENTS.get(block.labels[0], {}).keys()
    if block.labels[0] in TIMES:  # the provider fills in the others
        names = {name: None for name in names if name in block.written}.keys()
    return frozenset(() if "all" in ignored else names - ignored)


def replacers(block: Block) -> list[tuple[str, str]]:
    """The resources under `replace_triggered_by`, each with its key as written."""
    return _REPLACER.findall(block.lifecycle("replace_triggered_by") or "")


def arguments_of(block: Block, attributes: Values) -> dict[str, object]:
    """The `deciding` ones that are set, in the same form whichever version of the provider gave them."""
    defaults = ARGUMENTS.get(block.labels[0], {})
    values = {"numeric": attributes.get("number"), **attributes}
    if isinstance(keepers := values.get("keepers"), dict):  # the provider takes a null one for none
        values["keepers"] = {name: value for name, value in keepers.items() if value is not None}
    return {
        name: values[name] for name in sorted(deciding(block)) if values.get(name) not in (None, {}, defaults[name])
    }
