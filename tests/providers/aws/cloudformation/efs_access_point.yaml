type: AWS::EFS::AccessPoint
