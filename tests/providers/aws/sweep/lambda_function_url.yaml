setup:
  - [iam, create_role, {RoleName: runner, AssumeRolePolicyDocument: "{}"}]
given:
  worker:
    type: aws.lambda_function
    key: {name: worker}
    properties: {role: "arn:aws:iam::123456789012:role/runner", image_uri: "shop:1"}
key: {function_name: "${{ resources.worker.name }}"}
base: {authorization_type: AWS_IAM}
deletion: force
emulators: [ministack]
reads:
  it: [get_function_url_config, {FunctionName: worker}]
exists: it.FunctionUrl
steps:
  - set: {authorization_type: NONE, invoke_mode: RESPONSE_STREAM, cors: {allow_origins: ["*"], allow_headers: [X-Key], max_age: 60}}
    see: {it.AuthType: NONE, it.Cors.AllowHeaders: [x-key]}
  - set: {cors: {allow_origins: ["*"], allow_headers: [X-Key]}}
    see: {it.Cors.MaxAge: null}
dropped:
  "it.Cors || `null`": null
  it.InvokeMode: BUFFERED
