key: {name: it, scope: REGIONAL}
reads:
  all: [list_rule_groups, {Scope: REGIONAL}]
  it: [get_rule_group, {Name: it, Scope: REGIONAL, Id: "=all.RuleGroups[?Name == 'it'].Id | [0]"}, wafv2, layer]
  labels: [list_tags_for_resource, {ResourceARN: =it.RuleGroup.ARN}]
exists: it.RuleGroup
tags: labels.TagInfoForResource.TagList
base:
  capacity: 50
  visibility_config: &seen {metric_name: it, cloudwatch_metrics_enabled: true, sampled_requests_enabled: false}
steps:
  - set:
      description: Some limits
      visibility_config: {metric_name: limits, cloudwatch_metrics_enabled: false, sampled_requests_enabled: true}
      custom_response_body: [{key: slow, content_type: TEXT_PLAIN, content: Slow down}]
      rule:
        - name: rate
          priority: 1
          action: {block: {custom_response: {response_code: 429, custom_response_body_key: slow}}}
          statement: {rate_based_statement: {limit: 100}}
          visibility_config: *seen
    see:
      it.RuleGroup.Rules[].Statement: [{RateBasedStatement: {Limit: 100, EvaluationWindowSec: 300, AggregateKeyType: IP}}]
      it.RuleGroup.CustomResponseBodies: {slow: {ContentType: TEXT_PLAIN, Content: Slow down}}
  - set: {capacity: 60}
    replace: true
    see: {it.RuleGroup.Capacity: 60}
dropped: {"it.RuleGroup.Rules || 'none'": none}
costs: a monthly charge for each rule
