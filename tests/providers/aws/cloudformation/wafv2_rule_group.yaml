type: AWS::WAFv2::RuleGroup
names: {custom_response_body: CustomResponseBodies}
accepted:
  replaces capacity: UpdateRuleGroup has no such parameter.
