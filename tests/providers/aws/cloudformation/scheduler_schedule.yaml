type: AWS::Scheduler::Schedule
