from __future__ import annotations

from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Put, Read, keyed, member, output


class QueryDefinition(DeclaredType):
    name = "aws.cloudwatch_query_definition"
    doc = "A saved query of CloudWatch Logs Insights."
    example = """\
slow_requests:
  type: aws.cloudwatch_query_definition
  key: {name: Shop/Slow requests}
  properties:
    query_string: fields @timestamp, path | filter duration > 1000
    log_group_names: [/shop/api]
"""
    notes = """\
It has no mark, so one that exists when it is first declared is a conflict. AWS lets queries share a name, and gitstate
refuses a name that finds two.
"""
    key = {"name": keyed("name", "The query's name. A slash makes a folder in the console.")}
    properties = {
        "query_string": member("queryString", "The query.", required=True),
        "log_group_names": member("logGroupNames", "The log groups that it searches.", default=[]),
        "query_language": member("queryLanguage", "What it is written in.", default="CWLI"),
    }
    outputs = {"query_definition_id": output("queryDefinitionId", "The same as `id`.")}
    plain = "query_string"
    unique = False

    service = "logs"
    id = "{queryDefinitionId}"
    target = {"queryDefinitionId": "{id}"}
    finds = Read("DescribeQueryDefinitions", "queryDefinitions", queryDefinitionNamePrefix="{name}")
    creates = Create("PutQueryDefinition", "@")
    updates = [Put("PutQueryDefinition")]
    deletes = Call("DeleteQueryDefinition")
    data = [Nothing()]
    absent = ("ResourceNotFoundException",)
