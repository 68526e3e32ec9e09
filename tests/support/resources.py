"""Short ways to write expressions and AWS's declarations, and to see what exists there."""

OURS = "shop/default"


def expression(text):
    return f"${{{{ {text} }}}}"


def ref(address, attribute="id"):
    return expression(f"resources.{address}.{attribute}")


def declaration(type, key, properties, options):
    return {"type": type, "key": key, "properties": properties} | options


def split(more):
    """Properties, and options."""
    options = ("deletion", "adopt", "depends_on", "lookup", "provider", "timeout")
    return {k: v for k, v in more.items() if k not in options}, {k: v for k, v in more.items() if k in options}


def queue(name, **more):
    return declaration("aws.sqs_queue", {"name": name}, *split(more))


def topic(name, **more):
    return declaration("aws.sns_topic", {"name": name}, *split(more))


def bucket(name, **more):
    return declaration("aws.s3_bucket", {"name": name}, *split(more))


def table(name, hash_key="id", **more):
    more = {"hash_key": hash_key, "attributes": {hash_key: "S"}, "billing_mode": "PAY_PER_REQUEST"} | more
    return declaration("aws.dynamodb_table", {"name": name}, *split(more))


def vpc(name, cidr_block="10.0.0.0/16", **more):
    return declaration("aws.vpc", {"tags": {"Name": name}}, *split({"cidr_block": cidr_block} | more))


def subnet(name, network="net", cidr_block="10.0.1.0/24", **more):
    more = {"vpc_id": ref(network), "cidr_block": cidr_block} | more
    return declaration("aws.subnet", {"tags": {"Name": name}}, *split(more))


def group(name, network="net", **more):
    return declaration("aws.security_group", {"name": name, "vpc_id": ref(network)}, *split(more))


def instance(name, subnet="web", groups=("firewall",), **more):
    more = {"ami": "ami-12c6146b", "instance_type": "t3.micro", "subnet_id": ref(subnet)} | more
    more["vpc_security_group_ids"] = [ref(address) for address in groups]
    return {"deletion": "force"} | declaration("aws.instance", {"tags": {"Name": name}}, *split(more))


def stack(**changes):
    """A network with an instance in it, and a queue that outlives them."""
    resources = {"net": vpc("shop"), "web": subnet("web"), "firewall": group("web"), "server": instance("server")}
    return {address: item for address, item in (resources | {"jobs": queue("jobs")} | changes).items() if item}


def queues(*names):
    return {name: queue(name) for name in names}


def queue_names(aws, region="us-east-1"):
    return sorted(url.rpartition("/")[2] for url in aws.client("sqs", region).list_queues().get("QueueUrls", []))


def queue_url(aws, name):
    return aws.client("sqs").get_queue_url(QueueName=name)["QueueUrl"]


def queue_tags(aws, name):
    return aws.client("sqs").list_queue_tags(QueueUrl=queue_url(aws, name)).get("Tags", {})


def queue_owner(aws, name):
    return queue_tags(aws, name).get("gitstate:owner")


def queue_attribute(aws, name, attribute):
    return aws.client("sqs").get_queue_attributes(QueueUrl=queue_url(aws, name), AttributeNames=["All"])["Attributes"][
        attribute
    ]


def vpc_ids(aws):
    found = aws.client("ec2").describe_vpcs()["Vpcs"]
    return {next(t["Value"] for t in v["Tags"] if t["Key"] == "Name"): v["VpcId"] for v in found if not v["IsDefault"]}
