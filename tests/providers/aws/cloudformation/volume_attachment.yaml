type: AWS::EC2::VolumeAttachment
