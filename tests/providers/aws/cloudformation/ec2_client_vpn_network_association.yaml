type: AWS::EC2::ClientVpnTargetNetworkAssociation
