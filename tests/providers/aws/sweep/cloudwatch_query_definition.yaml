key: {name: Shop/it}
base: {query_string: fields @message}
reads:
  it: [describe_query_definitions, {queryDefinitionNamePrefix: Shop/it}, logs, layer]
exists: it.queryDefinitions
steps:
  - set: {query_string: fields `@timestamp`, log_group_names: [/shop/b, /shop/a], query_language: PPL}
    see: {"it.queryDefinitions[].[queryLanguage, logGroupNames]": [[PPL, [/shop/b, /shop/a]]]}
dropped:
  "it.queryDefinitions[].logGroupNames[]": []
