"""Where moto drops the tags that Terraform's provider sends with a create."""

from tests.support.aws.conduct import edit


@edit("ec2:CreateDhcpOptions")
def options_keep_their_tags(params, reply, view):
    for each in params.get("TagSpecifications", ()):
        view.client("ec2").create_tags(Resources=[reply["DhcpOptions"]["DhcpOptionsId"]], Tags=each["Tags"])
