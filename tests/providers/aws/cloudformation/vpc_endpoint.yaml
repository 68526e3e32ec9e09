type: AWS::EC2::VPCEndpoint
names: {policy: PolicyDocument}
