given:
  inbound: {type: aws.ses_receipt_rule_set, key: {name: inbound}}
key: {rule_set_name: "${{ resources.inbound.name }}", name: it}
reads:
  all: [describe_receipt_rule_set, {RuleSetName: inbound}, ses, layer]
exists: all.Rules
steps:
  - set:
      enabled: true
      scan_enabled: true
      tls_policy: Require
      recipients: [orders@shop.example]
      add_header_action: [{position: 1, header_name: X-Desk, header_value: orders}]
      stop_action: [{position: 2}]
    see: {"all.Rules[0].Actions[].keys(@)[]": [AddHeaderAction, StopAction], "all.Rules[0].TlsPolicy": Require}
dropped: {"all.Rules[0].[Enabled, TlsPolicy, Actions || `[]`]": [false, Optional, []]}
apart: [after, s3_action, lambda_action, sns_action, bounce_action, workmail_action, connect_action]
