type: AWS::Backup::BackupPlan
