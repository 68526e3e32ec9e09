given:
  front: {type: aws.wafv2_web_acl, key: {name: front, scope: REGIONAL}, properties: {default_action: {allow: {}}, visibility_config: {metric_name: it, cloudwatch_metrics_enabled: true, sampled_requests_enabled: false}}}
  first: {type: aws.cloudwatch_log_group, key: {name: aws-waf-logs-first}}
  second: {type: aws.cloudwatch_log_group, key: {name: aws-waf-logs-second}}
key: {resource_arn: "${{ resources.front.arn }}"}
base: {log_destination_configs: ["${{ resources.first.arn }}"]}
reads:
  all: [list_web_acls, {Scope: REGIONAL}]
  it: [get_logging_configuration, {ResourceArn: "=all.WebACLs[0].ARN"}]
exists: it.LoggingConfiguration
steps:
  - set:
      log_destination_configs: ["${{ resources.second.arn }}:*"]
      redacted_fields: [{single_header: {name: Authorization}}, {query_string: {}}]
      logging_filter:
        default_behavior: DROP
        filter: [{behavior: KEEP, requirement: MEETS_ANY, condition: [{action_condition: {action: BLOCK}}]}]
    see:
      it.LoggingConfiguration.LogDestinationConfigs: ["arn:aws:logs:us-east-1:123456789012:log-group:aws-waf-logs-second"]
      it.LoggingConfiguration.RedactedFields: [{SingleHeader: {Name: authorization}}, {QueryString: {}}]
      it.LoggingConfiguration.LoggingFilter.Filters[].Conditions[]: [{ActionCondition: {Action: BLOCK}}]
dropped: {"it.LoggingConfiguration.RedactedFields || it.LoggingConfiguration.LoggingFilter || 'none'": none}
