setup:
  - [iam, create_role, {RoleName: runner, AssumeRolePolicyDocument: "{}"}]
  - [lambda, create_function, {FunctionName: worker, Role: "arn:aws:iam::123456789012:role/runner", PackageType: Image, Code: {ImageUri: "shop:1"}, Publish: true}]
  - [lambda, update_function_configuration, {FunctionName: worker, MemorySize: 256}]
  - [lambda, publish_version, {FunctionName: worker}]
key: {function_name: worker, qualifier: "1"}
base: {provisioned_concurrent_executions: 1}
costs: an hourly charge
discovered: false  # ministack doesn't list them
emulators: [ministack]
lacks: {ministack: [examples]}  # nothing in the example publishes the version
reads:
  it: [get_provisioned_concurrency_config, {FunctionName: worker, Qualifier: "1"}]
exists: it.Status
steps:
  - set: {provisioned_concurrent_executions: 2}
    see: {it.RequestedProvisionedConcurrentExecutions: 2}
