"""Pieces of config, and checks, that the AWS tests share."""

OURS = "shop/default"
DISPOSABLE = {"deletion": "force"}

TRUST = {
    "Version": "2012-10-17",
    "Statement": [{"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"}],
}


def ref(path):
    return f"${{{{ resources.{path} }}}}"


def named(kind, name, **properties):
    return {"type": f"aws.{kind}", "key": {"name": name}, "properties": properties}


def tagged(kind, name, **properties):
    return {"type": f"aws.{kind}", "key": {"tags": {"Name": name}}, "properties": properties}


def subnet(name, cidr_block="10.0.1.0/24"):
    return tagged("subnet", name, vpc_id=ref("network.id"), cidr_block=cidr_block)


def group(name, **properties):
    return {"type": "aws.security_group", "key": {"name": name, "vpc_id": ref("network.id")}, "properties": properties}


def server(*groups, **properties):
    """It keeps nothing on its disk."""
    placed = {"subnet_id": ref("web.id"), "vpc_security_group_ids": [ref(f"{each}.id") for each in groups]}
    return DISPOSABLE | tagged(
        "instance",
        "server",
        **{"ami": "ami-12c6146b", "instance_type": "t3.micro"} | (placed if groups else {}) | properties,
    )


NETWORK = {"network": tagged("vpc", "shop", cidr_block="10.0.0.0/16")}


def header(settings):
    return f"version: 1\nproject: shop\nproviders:\n  aws: {{{settings}}}\n"


def instances(aws):
    reservations = aws.client("ec2").describe_instances()["Reservations"]
    return [instance for reservation in reservations for instance in reservation["Instances"]]


def assert_settled(aws, project):
    """No rule was broken so far, and another run does nothing."""
    assert aws.refusals == []
    aws.clear()
    assert project.reconcile().document["changes"] == []
    assert aws.writes == []
