"""A scenario's project, written as gitstate config or as Terraform code."""

import json
import re
from dataclasses import dataclass, field

import yaml

from tests.support.terraform.tofu import provider_block


@dataclass(frozen=True)
class Pointer:
    """`!ref vpc.main` refers to that resource. `!id vpc.main` is its object's id, written out."""

    address: str
    is_literal: bool


class Loader(yaml.SafeLoader):
    pass


Loader.add_constructor("!ref", lambda _, node: Pointer(node.value, is_literal=False))
Loader.add_constructor("!id", lambda _, node: Pointer(node.value, is_literal=True))


def _document(**statement):
    return json.dumps({"Version": "2012-10-17", "Statement": [{"Effect": "Allow", **statement}]})


@dataclass(frozen=True)
class Kind:
    """`usual` has the attributes that a scenario need not give. `id` is the attribute by which others point at it."""

    type: str
    key: tuple = ("name",)
    usual: dict = field(default_factory=dict)
    id: str = "id"


KINDS = {
    "log_group": Kind("aws.cloudwatch_log_group"),
    "table": Kind("aws.dynamodb_table", usual={"hash_key": "id", "billing_mode": "PAY_PER_REQUEST"}),
    "bucket": Kind("aws.s3_bucket"),
    "bucket_policy": Kind("aws.s3_bucket_policy", ("bucket",)),
    "policy": Kind("aws.iam_policy", usual={"policy": _document(Action="s3:GetObject", Resource="*")}, id="arn"),
    "role": Kind(
        "aws.iam_role",
        usual={"assume_role_policy": _document(Action="sts:AssumeRole", Principal={"Service": "ec2.amazonaws.com"})},
    ),
    "vpc": Kind("aws.vpc", ("tags",), {"cidr_block": "10.0.0.0/16"}),
    "subnet": Kind("aws.subnet", ("tags",), {"cidr_block": "10.0.1.0/24"}),
    "gateway": Kind("aws.internet_gateway", ("tags",)),
    "route_table": Kind("aws.route_table", ("tags",)),
    "route": Kind("aws.route", ("route_table_id", "destination_cidr_block"), {"destination_cidr_block": "0.0.0.0/0"}),
    "group": Kind("aws.security_group", usual={"description": "servers"}),
    "rule": Kind(
        "aws.security_group_rule",
        ("security_group_id", "type", "protocol", "from_port", "to_port", "cidr_block", "source_security_group_id"),
        {"protocol": "tcp", "from_port": 443, "to_port": 443},
    ),
}
_ADDRESS = re.compile(rf"\b({'|'.join(KINDS)})\.(\w+)")


def filled_in(address, attributes, pointed_at):
    """With its usual attributes, its name where its key wants one, and `pointed_at(pointer)` for each pointer."""

    def resolved(value):
        if isinstance(value, dict):
            return {name: resolved(each) for name, each in value.items()}
        if isinstance(value, list):
            return list(map(resolved, value))
        return pointed_at(value) if isinstance(value, Pointer) else value

    kind, label = address.split(".")
    values = resolved(KINDS[kind].usual | (attributes or {}))
    name = values.pop("name", label)
    naming = {"name": name, "tags": {"Name": name}}
    return {part: naming[part] for part in KINDS[kind].key if part in naming} | values


class Spelling:
    """`ids` has the id of each object that was planted, by its address."""

    def __init__(self, ids):
        self._ids = ids

    def text(self, text):
        """With each address in it as this planner has it."""
        return _ADDRESS.sub(lambda found: self.address(*found.groups()), text)

    def files(self, project, config):
        header, resources = {"version": 1, "project": project}, []
        for name, value in config.items():
            if "." in name:
                resources.append((*name.split("."), filled_in(name, value, self._pointed_at)))
            else:
                header[name] = json.loads(self.text(json.dumps(value)))
        is_broken = header.pop("broken", False)
        return self.written(header, resources, is_broken)

    def _pointed_at(self, pointer):
        kind, label = pointer.address.split(".")
        return self._ids[pointer.address] if pointer.is_literal else self.reference(kind, label)


class Native(Spelling):
    commands = {"apply": ["reconcile"], "destroy": ["destroy"]}

    def address(self, kind, label):
        return label

    def reference(self, kind, label):
        return f"${{{{ resources.{label}.{KINDS[kind].id} }}}}"

    def written(self, header, resources, is_broken):
        declared = {label: self._declaration(kind, values) for kind, label, values in resources}
        if is_broken:
            declared["unfinished"] = {"type": "aws.sns_topic", "key": {"name": "${{ variables."}}
        config = header | {"providers": {"aws": {"region": "us-east-1"}}, "resources": declared}
        return {"gitstate.yaml": yaml.safe_dump(config, sort_keys=False)}

    def _declaration(self, kind, values):
        values.pop("create_before_destroy", None)  # it is how gitstate orders any change of key
        options = {"deletion": values.pop("deletion")} if "deletion" in values else {}
        if "only_in" in values:
            options["when"] = f"${{{{ environment == '{values.pop('only_in')}' }}}}"
        if kind == "table":
            values["attributes"] = {values["hash_key"]: "S"}
        if kind == "rule":
            values["type"] = "ingress"
        key = {name: values.pop(name) for name in KINDS[kind].key if name in values}
        return {"type": KINDS[kind].type, "key": key, "properties": values, **options}


class Terraform(Spelling):
    commands = {"apply": ["tf", "apply"], "destroy": ["tf", "destroy"]}
    _TYPES = {"rule": "aws_vpc_security_group_ingress_rule"}
    _RENAMED = {
        ("bucket", "name"): "bucket",
        ("rule", "protocol"): "ip_protocol",
        ("rule", "cidr_block"): "cidr_ipv4",
        ("rule", "source_security_group_id"): "referenced_security_group_id",
    }

    def address(self, kind, label):
        return f"{self._TYPES.get(kind, KINDS[kind].type.replace('.', '_'))}.{label}"

    def reference(self, kind, label):
        return f"${{{self.address(kind, label)}.{KINDS[kind].id}}}"

    def written(self, header, resources, is_broken):
        code = 'variable "gitstate_owner" {}\nvariable "gitstate_environment" {}\n'
        code += provider_block("var.gitstate_owner")
        code += "".join(block for resource in resources for block in self._blocks(*resource))
        code += 'resource "aws_sns_topic" "unfinished" {\n' if is_broken else ""
        return {"gitstate.yaml": yaml.safe_dump(header), "main.tf": code}

    def _blocks(self, kind, label, values):
        for number, arn in enumerate(values.pop("managed_policy_arns", ())):
            attachment = {"role": self.reference(kind, label), "policy_arn": arn}
            yield _block(f'resource "aws_iam_role_policy_attachment" "{label}_{number}"', attachment)
        inner = [_block(side, rule) for side in ("ingress", "egress") for rule in values.pop(side, ())]
        if "deletion" in values:
            values[{"protect": "prevent_destroy", "force": "force_destroy"}[values.pop("deletion")]] = True
        if lifecycle := {
            name: values.pop(name) for name in ("prevent_destroy", "create_before_destroy") & values.keys()
        }:
            inner.append(_block("lifecycle", lifecycle))
        if "only_in" in values:
            inner.append(f'count = var.gitstate_environment == "{values.pop("only_in")}" ? 1 : 0\n')
        if kind == "table":
            inner.append(_block("attribute", {"name": values["hash_key"], "type": "S"}))
        arguments = {self._RENAMED.get((kind, name), name): value for name, value in values.items()}
        yield _block('resource "{}" "{}"'.format(*self.address(kind, label).split(".")), arguments, inner)


def _block(heading, arguments, inner=()):
    """JSON values are HCL too. A reference is then taken out of its quotes."""
    lines = "".join(f"{name} = {json.dumps(value)}\n" for name, value in arguments.items())
    return f"{heading} {{\n" + re.sub(r'"\$\{([\w.]+)\}"', r"\1", lines) + "".join(inner) + "}\n"
