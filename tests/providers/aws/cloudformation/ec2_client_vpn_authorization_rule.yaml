type: AWS::EC2::ClientVpnAuthorizationRule
