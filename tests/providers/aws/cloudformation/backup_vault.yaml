type: AWS::Backup::BackupVault
names: {kms_key_arn: EncryptionKeyArn, policy: AccessPolicy}
