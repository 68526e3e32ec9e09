from __future__ import annotations

from gitstate_aws.declared import (
    Call,
    Create,
    DeclaredType,
    InTerraform,
    Put,
    Read,
    Sometimes,
    TagCalls,
    arn,
    keyed,
    member,
)


class AthenaDatabase(DeclaredType):
    name = "aws.athena_database"
    doc = "A database in the Glue catalog, whose tables Athena queries. Its `id` is its name."
    example = """\
access_logs:
  type: aws.athena_database
  key: {name: shop_logs}
  properties: {comment: Requests to the shop}
"""
    notes = """\
It is made through Glue and with no query, so it needs none of Terraform's `bucket`, `workgroup` and
`encryption_configuration`. A delete leaves the tables' files in S3.
"""
    key = {"name": keyed("Name", "The name, in lower case.", pattern=r"^[^A-Z]+$")}
    properties = {
        "comment": member("Description", "What it is for.", default=""),
        "properties": member("Parameters", "Any names and values.", default={}),
    }
    outputs = {"arn": arn("glue:database/{name}")}

    service = "glue"
    finds = Read("GetDatabase", "Database")
    scans = Read("GetDatabases", "DatabaseList")
    built_in = "Name == 'default' || TargetDatabase || FederatedDatabase"
    creates = Create("CreateDatabase", within="DatabaseInput", taken="AlreadyExistsException")
    updates = [Put(Call("UpdateDatabase", within="DatabaseInput", Name="{name}"))]
    deletes = Call("DeleteDatabase")
    tag_calls = TagCalls(
        Call("TagResource", ResourceArn="{arn}", TagsToAdd="{tags}"), "UntagResource", "GetTags", ResourceArn="{arn}"
    )
    data = [Sometimes("tables", Read("GetTables", "TableList", DatabaseName="{name}"))]
    terraform = InTerraform(options={"marked": False, "force": "force_destroy"})
    absent = ("EntityNotFoundException",)
    passing = {"ConcurrentModificationException": 1}
