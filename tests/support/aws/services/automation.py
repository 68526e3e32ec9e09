"""Saved queries, state machines' versions and CodeBuild's updates, which moto lacks."""

import uuid

from tests.support.aws.conduct import Answer, edit, stand_in


def _queries(view):
    return view.memory.setdefault("query definitions", {})


@stand_in("logs:PutQueryDefinition")
def put_query(params, view):
    id = params.get("queryDefinitionId") or str(uuid.uuid4())
    _queries(view)[id] = params | {"queryDefinitionId": id}
    return {"queryDefinitionId": id}


@stand_in("logs:DescribeQueryDefinitions")
def list_queries(params, view):
    start = params.get("queryDefinitionNamePrefix", "")
    return {"queryDefinitions": [each for each in _queries(view).values() if each["name"].startswith(start)]}


@stand_in("logs:DeleteQueryDefinition")
def delete_query(params, view):
    if not _queries(view).pop(params["queryDefinitionId"], None):
        raise Answer("ResourceNotFoundException", "No such query.")
    return {"success": True}


@stand_in("states:ListStateMachineVersions")
def no_versions(params, view):
    return {"stateMachineVersions": []}


def _project(view, name):
    if not view.client("codebuild").batch_get_projects(names=[name])["projects"]:
        raise Answer("ResourceNotFoundException", "No such project.")
    return view.memory.setdefault(("build project", name), {})


def _as_read(params):
    kept = {name: None if value in ("", {}, -1) else value for name, value in params.items()}
    return kept | ({"badge": {"badgeEnabled": kept.pop("badgeEnabled")}} if "badgeEnabled" in kept else {})


@edit("codebuild:CreateProject")
def remember_the_project(params, reply, view):
    known = {"timeoutInMinutes": 60, "queuedTimeoutInMinutes": 480} | _as_read(params)
    view.memory["build project", params["name"]] = known
    reply["project"] |= known


@stand_in("codebuild:UpdateProject")
def update_project(params, view):
    _project(view, params["name"]).update({"tags": []} | _as_read(params))  # tags that aren't repeated are lost
    return {}


@edit("codebuild:BatchGetProjects")
def projects_as_updated(params, reply, view):
    for project in reply["projects"]:
        project |= view.memory.get(("build project", project["name"]), {})


@stand_in("codebuild:CreateWebhook", "codebuild:UpdateWebhook")
def put_webhook(params, view):
    project = _project(view, params["projectName"])
    new = {"url": "https://git.example/hooks/1", "secret": "hunter2", "status": "ACTIVE"}
    project["webhook"] = (project.get("webhook") or new) | params
    return {"webhook": project["webhook"]}


@stand_in("codebuild:DeleteWebhook")
def delete_webhook(params, view):
    if not _project(view, params["projectName"]).pop("webhook", None):
        raise Answer("ResourceNotFoundException", "No such webhook.")
    return {}
