key: {name: it, scope: REGIONAL}
reads:
  all: [list_web_acls, {Scope: REGIONAL}]
  it: [get_web_acl, {Name: it, Scope: REGIONAL, Id: "=all.WebACLs[?Name == 'it'].Id | [0]"}, wafv2, layer]
  labels: [list_tags_for_resource, {ResourceARN: =it.WebACL.ARN}]
exists: it.WebACL
tags: labels.TagInfoForResource.TagList
given:
  office: {type: aws.wafv2_ip_set, key: {name: office, scope: REGIONAL}, properties: {ip_address_version: IPV4}}
base:
  default_action: {allow: {}}
  visibility_config: &seen {metric_name: it, cloudwatch_metrics_enabled: true, sampled_requests_enabled: false}
steps:
  - set:
      description: The front
      default_action: {block: {custom_response: {response_code: 403, custom_response_body_key: closed}}}
      visibility_config: {metric_name: front, cloudwatch_metrics_enabled: false, sampled_requests_enabled: true}
      custom_response_body: [{key: closed, content_type: TEXT_PLAIN, content: Closed}]
      captcha_config: {immunity_time_property: {immunity_time: 120}}
      challenge_config: {immunity_time_property: {immunity_time: 600}}
      token_domains: [shop.example]
      association_config: {request_body: {api_gateway: {default_size_inspection_limit: KB_32}}}
      data_protection_config: {data_protection: [{action: HASH, field: {field_type: QUERY_STRING}}]}
      rule:
        - &office
          name: office
          priority: 2
          action: {allow: {}}
          rule_label: []
          statement:
            and_statement:
              statement:
                - ip_set_reference_statement: {arn: "${{ resources.office.arn }}"}
                - not_statement:
                    statement:
                      byte_match_statement:
                        field_to_match: {single_header: {name: Host}}
                        positional_constraint: EXACTLY
                        search_string: café.example
                        text_transformation: [{priority: 0, type: NONE}]
          visibility_config: *seen
        - name: common
          priority: 1
          override_action: {none: {}}
          statement:
            managed_rule_group_statement:
              vendor_name: AWS
              name: AWSManagedRulesCommonRuleSet
              scope_down_statement: {geo_match_statement: {country_codes: [SE, "NO"]}}
          visibility_config: *seen
    see:
      "it.WebACL.Rules[].Statement.AndStatement.Statements[1].NotStatement.Statement.ByteMatchStatement.FieldToMatch":
        [{SingleHeader: {Name: host}}]
      "it.WebACL.Rules[].Statement.ManagedRuleGroupStatement.ScopeDownStatement.GeoMatchStatement.CountryCodes": [[SE, "NO"]]
      it.WebACL.DefaultAction.Block.CustomResponse.ResponseCode: 403
  - set:
      rule:
        - *office
        - name: common
          priority: 1
          override_action: {none: {}}
          statement: {managed_rule_group_statement: {vendor_name: AWS, name: AWSManagedRulesCommonRuleSet}}
          visibility_config: *seen
    see: {"it.WebACL.Rules[].Statement.ManagedRuleGroupStatement.ScopeDownStatement.GeoMatchStatement.CountryCodes": []}
keep: [custom_response_body]  # the default action names it
dropped: {"it.WebACL.Rules || 'none'": none}
costs: a monthly charge
