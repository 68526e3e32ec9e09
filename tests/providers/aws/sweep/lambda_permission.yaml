key: {function_name: "${{ resources.worker.arn }}", statement_id: it}
listed_as: it
setup:
  - [iam, create_role, {RoleName: runner, AssumeRolePolicyDocument: "{}"}]
given:
  worker:
    type: aws.lambda_function
    key: {name: worker}
    properties: {role: "arn:aws:iam::123456789012:role/runner", image_uri: "shop:1"}
base: {action: "lambda:InvokeFunction", principal: s3.amazonaws.com}
reads:
  it: [get_policy, {FunctionName: worker}]
steps:
  - set:
      action: lambda:InvokeFunctionUrl
      principal: "210987654321"
      source_arn: arn:aws:s3:::uploads
      source_account: "123456789012"
      function_url_auth_type: AWS_IAM
      invoked_via_function_url: true
    see:
      "it.Policy.Statement[?Sid == 'it'].[Action, Principal, FunctionUrlAuthType, InvokedViaFunctionUrl]":
        [["lambda:InvokeFunctionUrl", "210987654321", AWS_IAM, true]]
      "it.Policy.Statement[?Sid == 'it'].Condition":
        - {ArnLike: {"AWS:SourceArn": "arn:aws:s3:::uploads"}, StringEquals: {"AWS:SourceAccount": "123456789012"}}
exclusive: [principal_org_id]  # it is for the principal `*`
variants:
  - key: {function_name: "${{ resources.worker.name }}", statement_id: ours}
    properties: {action: "lambda:*", principal: "*", principal_org_id: o-a1b2c3d4e5}
    see: {"it.Policy.Statement[].Condition.StringEquals": [{"aws:PrincipalOrgID": o-a1b2c3d4e5}]}
