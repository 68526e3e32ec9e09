key: {name: it}
emulators: [moto, ministack]
reads:
  it: [describe_receipt_rule_set, {RuleSetName: it}]
exists: it.Metadata
