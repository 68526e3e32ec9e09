"""The whole life of a root under `gitstate tf`, held to the state that OpenTofu itself wrote as it made the objects."""

import zipfile
from pathlib import Path

from gitstate.terraform.process.checkout import Checkout
from gitstate.terraform.process.state_file import values_in
from tests.support.terraform.tofu import provider_block
from tests.terraform.estate import CONFIG, apply, plan

FOLDER = Path(__file__).parent

# Each root, with the types whose deletes are refused without `force`.
ROOTS = {
    "moto": "ebs_volume efs_file_system iam_account_alias instance kinesis_firehose_delivery_stream"
    " route53_hosted_zone_dnssec route53_key_signing_key",
    "moto_services": "guardduty_detector",
    "moto_slow": "ec2_client_vpn_endpoint",
    "ministack": "eks_cluster eks_node_group",
    "ministack_services": "cloudformation_stack cloudwatch_log_group cloudwatch_log_stream cognito_user_pool_client"
    " cognito_user_pool_domain lambda_function_url sesv2_email_identity",
    "moto_listed": "cloudwatch_event_connection ec2_host elasticache_user identitystore_group"
    " identitystore_user kms_external_key lambda_layer_version organizations_organization route53_delegation_set"
    " service_discovery_public_dns_namespace sesv2_dedicated_ip_pool swf_domain",
    "ministack_listed": "api_gateway_api_key appconfig_configuration_profile appconfig_environment"
    " appsync_graphql_api cognito_identity_pool eks_cluster elasticache_user"
    " lambda_layer_version",
    "ministack_slow": "elasticache_replication_group opensearch_domain rds_cluster",
}

# Terraform makes these ids up, from the time or from a hash, and never reads them.
MADE_UP_IDS = {
    "aws_cloudwatch_log_subscription_filter",
    "aws_iam_group_policy_attachment",
    "aws_iam_user_group_membership",
    "aws_volume_attachment",
}

# Terraform's delete leaves these as they are, or they go with their parent.
NEVER_DELETED = {
    "aws_db_proxy_default_target_group",
    "aws_default_network_acl",
    "aws_default_route_table",
    "aws_default_security_group",
    "aws_default_subnet",
    "aws_default_vpc",
    "aws_vpc_peering_connection_accepter",
}


def prove(root, project, tofu, tmp_path, monkeypatch):
    code = {path.name: path.read_text() for name in ("common", root) for path in (FOLDER / name).glob("*.tf")}
    project.commit_files({**code, "gitstate.yaml": CONFIG, "providers.tf": provider_block(more="max_retries = 3")})
    own_state = _applied(project, monkeypatch)
    made = _by_address(own_state)

    clone, rebuilt = project.clone(tmp_path / "clone"), tmp_path / "rebuilt.tfstate"
    again = clone.run("tf", "state", "--out", rebuilt, "--format", "json", status=None)
    assert again.status == 0, again.stderr
    found = {"changes": again.changes, "warnings": _problems(again, "warning")}
    found["differences"] = _differences(made, _by_address(rebuilt.read_bytes()))

    project.commit_files(dict.fromkeys(code) | {"gitstate.yaml": CONFIG + 'removed: {"*": if_empty}'})
    found["refused"] = _problems(plan(project, status=None), "error")
    print(found)  # in case the teardown fails
    project.commit_files({"gitstate.yaml": CONFIG + 'removed: {"*": force}'})
    deleted = {change.removeprefix("delete ") for change in _apply(project).changes}
    found["not deleted"] = _deletable(made.keys() - deleted)
    found["left"] = _deletable(_left(clone.path, own_state, tofu))

    refused = sorted(("holds_data", f"aws_{name}.it") for name in ROOTS[root].split())
    assert found == {name: [] for name in found} | {"refused": refused}


def _problems(result, severity):
    """One that no root expects comes with its message."""
    found = (each for each in result.document["diagnostics"] if each["severity"] == severity)
    return sorted((each["code"], each["address" if each["code"] == "holds_data" else "message"]) for each in found)


def _apply(project):
    result = apply(project, "--parallelism", "30", status=None)
    assert result.status == 0, [each["message"] for each in result.document["diagnostics"]]
    return result


def _applied(project, monkeypatch):
    """The state was empty before, so all that is in it comes from the provider's creates."""
    states, read = [], Checkout.applied_values

    def keeping(checkout):
        states.append(checkout._state_file.read_bytes())
        return read(checkout)

    with monkeypatch.context() as patch:
        patch.setattr(Checkout, "applied_values", keeping)
        _apply(project)
    return states[-1]


def _by_address(state):
    return {f"{type}.{name}": values for (_, type, name, _), values in values_in(state).items()}


def _type(address):
    return address.partition(".")[0]


def _deletable(addresses):
    return sorted(each for each in addresses if _type(each) not in NEVER_DELETED)


def _differences(made, rebuilt):
    """The ids that differ, and the attributes that a reference would find empty."""
    found = []
    for address, values in made.items():
        now = rebuilt.get(address, {})
        is_same = now.get("id") == values.get("id") or _type(address) in MADE_UP_IDS
        found += [] if is_same else [f"{address}.id: {now.get('id')}, not {values.get('id')}"]
        found += [f"{address}.{name}" for name, value in values.items() if value and not now.get(name)]
    return sorted(found)


def _left(folder, own_state, tofu):
    """What plain OpenTofu still finds by its own state."""
    (folder / "terraform.tfstate").write_bytes(own_state)
    tofu.run(folder, "init")
    tofu.run(folder, "plan", "-no-color", "-destroy", "-out=left", "-parallelism=30")
    with zipfile.ZipFile(folder / "left") as archive:
        return _by_address(archive.read("tfstate"))
