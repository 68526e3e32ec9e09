type: AWS::EFS::MountTarget
