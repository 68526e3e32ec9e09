key: {name: It}
base: {engine_name: mysql, major_engine_version: "5.7"}
reads:
  it: [describe_option_groups, {OptionGroupName: it}]
  labels: [list_tags_for_resource, {ResourceName: "=it.OptionGroupsList[0].OptionGroupArn"}]
exists: it.OptionGroupsList
tags: labels.TagList
stubbed: [option_settings_wo, option_settings_wo_version]
steps:
  - set: {engine_name: mariadb, major_engine_version: "10.6", option_group_description: Audit}
    replace: true
    see: {"it.OptionGroupsList[].[EngineName, OptionGroupDescription]": [[mariadb, Audit]]}
  - set: {option: [{option_name: MARIADB_AUDIT_PLUGIN, option_settings: [{name: SERVER_AUDIT_EVENTS, value: CONNECT}]}]}
    see: {"it.OptionGroupsList[0].Options[].OptionSettings[].Value": [CONNECT]}
dropped:
  "it.OptionGroupsList[].Options[]": []
