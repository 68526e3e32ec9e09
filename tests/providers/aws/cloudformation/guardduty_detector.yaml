type: AWS::GuardDuty::Detector
