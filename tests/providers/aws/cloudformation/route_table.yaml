type: AWS::EC2::RouteTable
