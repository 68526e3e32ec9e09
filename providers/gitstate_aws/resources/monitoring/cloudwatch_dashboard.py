from __future__ import annotations

from gitstate_aws.declared import (
    JSON,
    Call,
    Create,
    DeclaredType,
    InTerraform,
    Nothing,
    Patch,
    Read,
    arn,
    keyed,
    member,
)

_ARN = "arn:{partition}:cloudwatch::{account}:dashboard/{name}"


class Dashboard(DeclaredType):
    name = "aws.cloudwatch_dashboard"
    doc = "A page of graphs. Its name is the same in every region."
    example = """\
overview:
  type: aws.cloudwatch_dashboard
  key: {name: shop-overview}
  properties:
    dashboard_body:
      widgets:
        - type: metric
          properties: {region: us-east-1, title: Errors, metrics: [[Shop, Errors]]}
"""
    notes = "It has no mark, so one that exists when it is first declared is a conflict."
    key = {"name": keyed("DashboardName", "The dashboard's name.", pattern="^[A-Za-z0-9_-]{1,255}$")}
    properties = {
        "dashboard_body": member("DashboardBody", "Its widgets, as a mapping or JSON text.", shape=JSON, required=True)
    }
    outputs = {"dashboard_arn": arn(_ARN)}
    plain = "dashboard_body"

    service = "cloudwatch"
    is_global = True
    finds = Read("GetDashboard")
    scans = Read("ListDashboards", "DashboardEntries")
    creates = Create("PutDashboard")
    updates = [Patch("PutDashboard")]
    deletes = Call("DeleteDashboards", DashboardNames=["{name}"])
    data = [Nothing()]
    terraform = InTerraform(key={"name": "dashboard_name"})
    absent = ("ResourceNotFound", "DashboardNotFoundError")
    passing = {"ConflictException": 1}
