setup:
  - [iam, create_role, {RoleName: runner, AssumeRolePolicyDocument: "{}"}]
given:
  worker:
    type: aws.lambda_function
    key: {name: worker}
    properties: {role: "arn:aws:iam::123456789012:role/runner", image_uri: "shop:1"}
key: {function_name: "${{ resources.worker.arn }}", name: it}
base: {function_version: $LATEST}
emulators: [moto, ministack]
lacks: {moto: [changes, defaults]}  # it wants the versions to be published
reads:
  it: [get_alias, {FunctionName: worker, Name: it}]
exists: it.Name
steps:
  - set: {function_version: "1", description: Live, routing_config: {additional_version_weights: {"2": 0.25}}}
    see: {it.FunctionVersion: "1", it.RoutingConfig.AdditionalVersionWeights: {"2": 0.25}}
dropped:
  "it.RoutingConfig.AdditionalVersionWeights || `null`": null
  "it.Description || ''": ""
