type: AWS::EKS::AccessEntry
