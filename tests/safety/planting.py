"""A scenario's objects, made and changed with a client of their own."""

from tests.safety.spelling import KINDS, filled_in
from tests.support.aws.bench import ACCOUNT

MARK = "gitstate:owner"
NOBODY = "nobody"


class Objects:
    def __init__(self, aws):
        self.ids = {}
        self._aws = aws

    def plant(self, address, attributes):
        values = filled_in(address, attributes, lambda pointer: self.ids[pointer.address])
        owner, has_data = values.pop("owner", "shop/default"), values.pop("data", False)
        for option in ("deletion", "create_before_destroy"):  # so that a commit can share the entry
            values.pop(option, None)
        tags = values.pop("tags", {}) | ({} if owner == NOBODY else {MARK: owner})
        pairs = [{"Key": name, "Value": value} for name, value in tags.items()]
        self.ids[address] = getattr(self, f"_{address.split('.')[0]}")(pairs, **values)
        self.change(address, data=has_data)

    def change(self, address, data=False, owner=None, gateway_id=None):
        """Put data in a bucket or a log group, give a log group another mark, or point a route elsewhere."""
        id = self.ids[address]
        if data and address.startswith("bucket."):
            self._aws.client("s3").put_object(Bucket=id, Key="order", Body=b"1")
        elif data:
            self._aws.client("logs").create_log_stream(logGroupName=id, logStreamName="today")
        if owner:
            arn = f"arn:aws:logs:us-east-1:{ACCOUNT}:log-group:{id}"
            if owner == NOBODY:
                self._aws.client("logs").untag_resource(resourceArn=arn, tagKeys=[MARK])
            else:
                self._aws.client("logs").tag_resource(resourceArn=arn, tags={MARK: owner})
        if gateway_id:
            self._aws.client("ec2").replace_route(**id, GatewayId=self.ids[gateway_id.address])

    def listed(self):
        """Each object there is, as (KIND.NAME, owner)."""
        kinds = {kind.type: name for name, kind in KINDS.items()}
        return [(f"{kinds[type]}.{name}", owner or NOBODY) for type, name, owner in self._aws.inventory()]

    def _log_group(self, tags, name):
        marked = {"tags": {pair["Key"]: pair["Value"] for pair in tags}} if tags else {}
        self._aws.client("logs").create_log_group(logGroupName=name, **marked)
        return name

    def _table(self, tags, name, hash_key, billing_mode, deletion_protection_enabled=False):
        self._aws.client("dynamodb").create_table(
            TableName=name,
            KeySchema=[{"AttributeName": hash_key, "KeyType": "HASH"}],
            AttributeDefinitions=[{"AttributeName": hash_key, "AttributeType": "S"}],
            BillingMode=billing_mode,
            DeletionProtectionEnabled=deletion_protection_enabled,
            Tags=tags,
        )
        return name

    def _bucket(self, tags, name):
        self._aws.client("s3").create_bucket(Bucket=name)
        self._aws.client("s3").put_bucket_tagging(Bucket=name, Tagging={"TagSet": tags})
        return name

    def _policy(self, tags, name, policy, description=""):
        iam = self._aws.client("iam")
        made = iam.create_policy(PolicyName=name, PolicyDocument=policy, Description=description, Tags=tags)
        return made["Policy"]["Arn"]

    def _role(self, tags, name, assume_role_policy, managed_policy_arns=(), permissions_boundary=None):
        iam = self._aws.client("iam")
        iam.create_role(RoleName=name, AssumeRolePolicyDocument=assume_role_policy, Tags=tags)
        for arn in managed_policy_arns:
            iam.attach_role_policy(RoleName=name, PolicyArn=arn)
        if permissions_boundary:
            iam.put_role_permissions_boundary(RoleName=name, PermissionsBoundary=permissions_boundary)
        return name

    def _vpc(self, tags, cidr_block):
        return self._aws.client("ec2").create_vpc(CidrBlock=cidr_block, **_tagging("vpc", tags))["Vpc"]["VpcId"]

    def _subnet(self, tags, vpc_id, cidr_block):
        made = self._aws.client("ec2").create_subnet(VpcId=vpc_id, CidrBlock=cidr_block, **_tagging("subnet", tags))
        return made["Subnet"]["SubnetId"]

    def _gateway(self, tags, vpc_id=None):
        ec2 = self._aws.client("ec2")
        id = ec2.create_internet_gateway(**_tagging("internet-gateway", tags))["InternetGateway"]["InternetGatewayId"]
        if vpc_id:
            ec2.attach_internet_gateway(InternetGatewayId=id, VpcId=vpc_id)
        return id

    def _route_table(self, tags, vpc_id):
        made = self._aws.client("ec2").create_route_table(VpcId=vpc_id, **_tagging("route-table", tags))
        return made["RouteTable"]["RouteTableId"]

    def _route(self, tags, route_table_id, destination_cidr_block, gateway_id):
        place = {"RouteTableId": route_table_id, "DestinationCidrBlock": destination_cidr_block}
        self._aws.client("ec2").create_route(**place, GatewayId=gateway_id)
        return place

    def _group(self, tags, name, description, ingress=()):
        ec2 = self._aws.client("ec2")
        made = ec2.create_security_group(GroupName=name, Description=description, **_tagging("security-group", tags))
        for rule in ingress:
            ec2.authorize_security_group_ingress(GroupId=made["GroupId"], IpPermissions=[_permission(**rule)])
        return made["GroupId"]

    def _rule(self, tags, security_group_id, source_security_group_id, **ports):
        made = self._aws.client("ec2").authorize_security_group_ingress(
            GroupId=security_group_id,
            IpPermissions=[_permission(**ports, security_groups=[source_security_group_id])],
            **_tagging("security-group-rule", tags),
        )
        return made["SecurityGroupRules"][0]["SecurityGroupRuleId"]


def _tagging(resource_type, tags):
    return {"TagSpecifications": [{"ResourceType": resource_type, "Tags": tags}]} if tags else {}


def _permission(protocol, from_port, to_port, security_groups):
    sources = [{"GroupId": id} for id in security_groups]
    return {"IpProtocol": protocol, "FromPort": from_port, "ToPort": to_port, "UserIdGroupPairs": sources}
