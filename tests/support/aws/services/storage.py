"""S3's objects and settings, backup vaults, GuardDuty's malware protection, and Athena."""

from moto.athena.models import athena_backends

from tests.support.aws.conduct import ACTIONS, Answer, Refused, edit, rule, stand_in

ACTIONS |= {
    "s3:HeadObject": "s3:GetObject",
    "s3:CopyObject": "s3:PutObject",
    "s3:PutBucketNotificationConfiguration": "s3:PutBucketNotification",
    "s3:GetBucketReplication": "s3:GetReplicationConfiguration",
    "s3:PutBucketReplication": "s3:PutReplicationConfiguration",
    "s3:DeleteBucketReplication": "s3:PutReplicationConfiguration",
    "s3control:GetPublicAccessBlock": "s3:GetAccountPublicAccessBlock",
    "s3control:PutPublicAccessBlock": "s3:PutAccountPublicAccessBlock",
    "s3control:DeletePublicAccessBlock": "s3:PutAccountPublicAccessBlock",
    "s3:ListBucketInventoryConfigurations": "s3:GetInventoryConfiguration",
    "s3:PutBucketInventoryConfiguration": "s3:PutInventoryConfiguration",
    "s3:DeleteBucketInventoryConfiguration": "s3:PutInventoryConfiguration",
}


@rule("s3:PutBucketOwnershipControls")
def acls_must_be_private_first(params, view):
    grants = view.client("s3").get_bucket_acl(Bucket=params["Bucket"])["Grants"]
    is_enforced = params["OwnershipControls"]["Rules"][0]["ObjectOwnership"] == "BucketOwnerEnforced"
    if is_enforced and any("URI" in each["Grantee"] for each in grants):
        raise Refused("InvalidBucketAclWithObjectOwnership", "The bucket's ACL grants something to others.")


def _inventories(params, view):
    """moto can't delete one, and misreads several members."""
    return view.memory.setdefault(("inventories", params["Bucket"]), {})


@stand_in("s3:PutBucketInventoryConfiguration")
def put_inventory(params, view):
    _inventories(params, view)[params["Id"]] = params["InventoryConfiguration"]
    return {}


@stand_in("s3:GetBucketInventoryConfiguration")
def get_inventory(params, view):
    if params["Id"] not in _inventories(params, view):
        raise Answer("NoSuchConfiguration", "The specified configuration does not exist.", 404)
    return {"InventoryConfiguration": _inventories(params, view)[params["Id"]]}


@stand_in("s3:ListBucketInventoryConfigurations")
def list_inventories(params, view):
    return {"InventoryConfigurationList": list(_inventories(params, view).values())}


@stand_in("s3:DeleteBucketInventoryConfiguration")
def delete_inventory(params, view):
    _inventories(params, view).pop(params["Id"], None)
    return {}


def _vault_setting(noun):
    def place(params):
        return noun, params["BackupVaultName"]

    @stand_in(f"backup:PutBackupVault{noun}")
    def put(params, view):
        view.memory[place(params)] = params
        return {}

    @stand_in(f"backup:GetBackupVault{noun}")
    def get(params, view):
        if place(params) not in view.memory:
            raise Answer("ResourceNotFoundException", "The vault has none.")
        return view.memory[place(params)]

    @stand_in(f"backup:DeleteBackupVault{noun}")
    def delete(params, view):
        view.memory.pop(place(params), None)
        return {}


_vault_setting("AccessPolicy")
_vault_setting("Notifications")


@stand_in("backup:ListRecoveryPointsByBackupVault")
def no_recovery_points(params, view):
    return {}


def _plans(view):
    return view.memory.setdefault("malware protection plans", {})


def _plan(params, view):
    id = params.get("MalwareProtectionPlanId") or params["ResourceArn"].rpartition("/")[2]
    if id not in _plans(view):
        raise Answer("ResourceNotFoundException", "There is no such plan.", 404)
    return _plans(view)[id]


@stand_in("guardduty:CreateMalwareProtectionPlan")
def create_plan(params, view):
    id = params["ClientToken"].replace("-", "")[:20]
    _plans(view)[id] = {"Status": "ACTIVE", "Actions": {"Tagging": {"Status": "DISABLED"}}} | params
    _plans(view)[id]["Arn"] = f"arn:aws:guardduty:us-east-1:123456789012:malware-protection-plan/{id}"
    del _plans(view)[id]["ClientToken"]
    return {"MalwareProtectionPlanId": id}


@stand_in("guardduty:ListMalwareProtectionPlans")
def list_plans(params, view):
    return {"MalwareProtectionPlans": [{"MalwareProtectionPlanId": id} for id in _plans(view)]}


stand_in("guardduty:GetMalwareProtectionPlan")(_plan)


@stand_in("guardduty:UpdateMalwareProtectionPlan")
def update_plan(params, view):
    plan = _plan(params, view)
    plan["ProtectedResource"]["S3Bucket"] |= params.get("ProtectedResource", {}).get("S3Bucket", {})
    plan |= {name: params[name] for name in ("Role", "Actions") if name in params}
    return {}


@stand_in("guardduty:DeleteMalwareProtectionPlan")
def delete_plan(params, view):
    _plan(params, view)
    del _plans(view)[params["MalwareProtectionPlanId"]]
    return {}


@stand_in("guardduty:TagResource", "guardduty:UntagResource")
def retag_plan(params, view):
    if ":malware-protection-plan/" not in params["ResourceArn"]:
        return None
    plan = _plan(params, view)
    kept = {name: value for name, value in plan["Tags"].items() if name not in params.get("TagKeys", ())}
    plan["Tags"] = kept | params.get("Tags", {})
    return {}


@stand_in("guardduty:ListTagsForResource")
def tags_of_plan(params, view):
    return {"Tags": _plan(params, view)["Tags"]} if ":malware-protection-plan/" in params["ResourceArn"] else None


@edit("athena:StartQueryExecution")
def databases_are_glues(params, reply, view):
    """moto keeps Athena's apart."""
    match params["QueryString"].lower().replace("`", "").rstrip(";").split():
        case ["create", "database", name, *_]:
            view.client("glue").create_database(DatabaseInput={"Name": name})
        case ["drop", "database", name, *_]:
            view.client("glue").delete_database(Name=name)


def athena_of(view):
    return athena_backends[view.client("sts").get_caller_identity()["Account"]][view.client("athena").meta.region_name]


@stand_in("athena:UpdateWorkGroup")
def update_workgroup(params, view):
    """It merges, and removes only what it is told to."""

    def merged(old, updates):
        kept = {name: value for name, value in old.items() if not updates.get(f"Remove{name}")}
        given = {name: value for name, value in updates.items() if not name.startswith("Remove")}
        if inner := given.pop("ResultConfigurationUpdates", None):
            given["ResultConfiguration"] = merged(old.get("ResultConfiguration", {}), inner)
        return kept | given

    group = athena_of(view).work_groups[params["WorkGroup"]]
    group.description, group.state = params.get("Description", group.description), params.get("State", group.state)
    group.configuration = merged(group.configuration, params.get("ConfigurationUpdates", {}))
    return {}


@stand_in("athena:ListPreparedStatements")
def no_prepared_statements(params, view):
    return {}


@stand_in("athena:BatchGetNamedQuery")
def get_queries(params, view):
    get = view.client("athena").get_named_query
    return {"NamedQueries": [get(NamedQueryId=id)["NamedQuery"] for id in params["NamedQueryIds"]]}


@stand_in("athena:DeleteNamedQuery")
def delete_query(params, view):
    athena_of(view).named_queries.pop(params["NamedQueryId"], None)
    return {}
