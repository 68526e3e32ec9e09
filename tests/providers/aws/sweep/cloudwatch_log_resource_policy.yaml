key: {name: it}
base:
  policy_document:
    Statement: [{Effect: Allow, Principal: {Service: es.amazonaws.com}, Action: "logs:PutLogEvents", Resource: "*"}]
emulators: [moto, ministack]
reads:
  all: [describe_resource_policies, {}]
exists: "all.resourcePolicies[?policyName == 'it']"
steps:
  - set:
      policy_document:
        Statement: [{Effect: Allow, Principal: {Service: es.amazonaws.com}, Action: "logs:Create*", Resource: "*"}]
    see: {"all.resourcePolicies[?policyName == 'it'].from_json(policyDocument).Statement[].Action": ["logs:Create*"]}
