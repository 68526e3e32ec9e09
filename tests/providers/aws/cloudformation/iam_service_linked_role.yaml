type: AWS::IAM::ServiceLinkedRole
