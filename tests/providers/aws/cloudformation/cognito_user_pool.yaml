type: AWS::Cognito::UserPool
names:
  software_token_mfa_configuration: null
  email_mfa_configuration: EmailAuthenticationMessage
  web_authn_configuration: WebAuthnRelyingPartyID
accepted:
  replaces username_attributes, replaces alias_attributes, replaces username_configuration: UpdateUserPool doesn't take them.
  lacks kms:Decrypt, lacks kms:Encrypt, lacks kms:GenerateDataKey, lacks kms:GenerateDataKeyWithoutPlaintext: They are for KeyConfiguration, which config can't set.
