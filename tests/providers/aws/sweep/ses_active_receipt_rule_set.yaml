given:
  first: {type: aws.ses_receipt_rule_set, key: {name: first}}
  second: {type: aws.ses_receipt_rule_set, key: {name: second}}
key: {}
emulators: [moto, ministack]
account_wide: the active rule set
base: {rule_set_name: "${{ resources.first.name }}"}
reads:
  it: [describe_active_receipt_rule_set, {}]
exists: it.Metadata.Name
steps:
  - set: {rule_set_name: "${{ resources.second.name }}"}
    see: {it.Metadata.Name: second}
