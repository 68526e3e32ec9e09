given:
  group: {type: aws.athena_workgroup, key: {name: shop-it}}
key: {workgroup: "${{ resources.group.name }}", name: "1. Recent errors"}
base: {database: logs, query: "SELECT 1\n"}
reads:
  all: [list_named_queries, {WorkGroup: shop-it}]
  it: [get_named_query, {NamedQueryId: "=all.NamedQueryIds[0]"}]
exists: all.NamedQueryIds
steps:
  - set: {database: other, query: SELECT 2, description: The second}
    replace: true
    see: {"it.NamedQuery.[Database, QueryString]": [other, SELECT 2], "length(all.NamedQueryIds)": 1}
