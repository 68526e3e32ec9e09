key: {name: it}
setup:
  - [iam, create_role, {RoleName: runner, AssumeRolePolicyDocument: "{}"}]
  - [iam, create_role, {RoleName: other, AssumeRolePolicyDocument: "{}"}]
  - [s3, create_bucket, {Bucket: builds}]
  - [s3, put_object, {Bucket: builds, Key: app/1.zip, Body: one}]
  - [lambda, publish_layer_version, {LayerName: shared, Content: {ZipFile: layer}}]
base:
  role: arn:aws:iam::123456789012:role/runner
  image_uri: shop:1
reads:
  it: [get_function, {FunctionName: it}]
stubbed: [architectures, dead_letter_config, ephemeral_storage, image_config, kms_key_arn, logging_config, tracing_config]
steps:
  - set:
      image_uri: null
      code: UEsDBBQAAAAAAAAAIQAAAAAAAAAAAAAAAAAEAAAAYS5weVBLAQIUAxQAAAAAAAAAIQAAAAAAAAAAAAAAAAAEAAAAAAAAAAAAAACAAQAAAABhLnB5UEsFBgAAAAABAAEAMgAAACIAAAAAAA==
      runtime: python3.13
      handler: a.handler
    replace: true
    see: {it.Configuration.PackageType: Zip}
  - set:
      role: arn:aws:iam::123456789012:role/other
      description: It
      timeout: 20
      memory_size: 256
      layers: ["arn:aws:lambda:us-east-1:123456789012:layer:shared:1"]
      environment: {variables: {TABLE_NAME: orders, lower_case: ""}}
      vpc_config: {subnet_ids: [subnet-2, subnet-1], security_group_ids: [sg-1]}
      reserved_concurrent_executions: 5
      code: null
      s3_bucket: builds
      s3_key: app/1.zip
      s3_object_version: "null"
      source_code_hash: dpLDrTVAu4A8Ags67mbNiIcSMjTqDG5xQ8Ct1z/0Me0=
    see:
      "it.Configuration.[Role, Description, Timeout, MemorySize, length(Layers), CodeSha256]":
        ["arn:aws:iam::123456789012:role/other", It, 20, 256, 1, dpLDrTVAu4A8Ags67mbNiIcSMjTqDG5xQ8Ct1z/0Me0=]
      it.Configuration.Environment.Variables: {TABLE_NAME: orders, lower_case: ""}
      it.Configuration.VpcConfig.SubnetIds: [subnet-2, subnet-1]
      it.Concurrency.ReservedConcurrentExecutions: 5
dropped:
  "it.Configuration.[Description, Timeout, MemorySize, Layers, Environment, VpcConfig.SubnetIds]": ["", 3, 128, [], null, []]
  it.Concurrency: null
