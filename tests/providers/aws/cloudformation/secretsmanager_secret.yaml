type: AWS::SecretsManager::Secret
names: {policy: null}
accepted:
  reads secret_string: GetSecretValue gives it.
