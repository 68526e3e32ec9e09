type: AWS::CloudFront::Function
names: {code: FunctionCode, publish: AutoPublish}
accepted:
  reads publish: GetFunction and DescribeFunction give both stages, which are compared.
