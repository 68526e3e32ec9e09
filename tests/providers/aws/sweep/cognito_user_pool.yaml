key: {name: it}
emulators: [moto, ministack]
base: {schema: [{name: email, attribute_data_type: String, required: true, mutable: true}]}
reads:
  all: [list_user_pools, {MaxResults: 60}]
  it: [describe_user_pool, {UserPoolId: "=all.UserPools[?Name == 'it'] | [0].Id"}]
  mfa: [get_user_pool_mfa_config, {UserPoolId: "=it.UserPool.Id"}]
exists: it.UserPool
tags: it.UserPool.UserPoolTags
steps:
  - set: {alias_attributes: [email], username_configuration: {case_sensitive: false}}
    replace: true
    see: {it.UserPool.AliasAttributes: [email]}
  - set:
      schema:
        - {name: email, attribute_data_type: String, required: true, mutable: true}
        - {name: tier, attribute_data_type: String, mutable: true, string_attribute_constraints: {max_length: 20}}
      auto_verified_attributes: [email]
      user_attribute_update_settings: {attributes_require_verification_before_update: [email]}
      password_policy: {minimum_length: 12, require_numbers: true, password_history_size: 2}
      sign_in_policy: {allowed_first_auth_factors: [PASSWORD, EMAIL_OTP]}
      account_recovery_setting: {recovery_mechanism: [{name: verified_email, priority: 1}]}
      admin_create_user_config: {allow_admin_create_user_only: true}
      verification_message_template: {default_email_option: CONFIRM_WITH_CODE, email_subject: Welcome}
      email_configuration: {email_sending_account: COGNITO_DEFAULT, reply_to_email_address: help@shop.example}
      sms_configuration: {sns_caller_arn: "arn:aws:iam::123456789012:role/sms", external_id: shop}
      sms_authentication_message: "Your code is {####}"
      lambda_config: {pre_sign_up: "arn:aws:lambda:us-east-1:123456789012:function:check"}
      device_configuration: {challenge_required_on_new_device: true}
      mfa_configuration: OPTIONAL
      software_token_mfa_configuration: {enabled: true}
      user_pool_add_ons: {advanced_security_mode: AUDIT}
      user_pool_tier: PLUS
    see:
      "it.UserPool.SchemaAttributes[?Name == 'custom:tier'].StringAttributeConstraints.MaxLength": ["20"]
      "it.UserPool.[Policies.PasswordPolicy.PasswordHistorySize, UserPoolTier]": [2, PLUS]
      "mfa.[MfaConfiguration, SoftwareTokenMfaConfiguration.Enabled]": [OPTIONAL, true]
  - set: {password_policy: {minimum_length: 12, require_numbers: true}}
    see:
      "it.UserPool.[Policies.PasswordPolicy.PasswordHistorySize, UserPoolTier]": [null, PLUS]
dropped:
  mfa.MfaConfiguration: "OFF"
  "it.UserPool.[LambdaConfig.PreSignUp, EmailConfiguration.ReplyToEmailAddress]": [null, null]
keep: [schema]
variants:
  - key: {name: by-email}
    properties: {username_attributes: [email]}
    see: {"length(all.UserPools[?Name == 'by-email'])": 1}
apart: [deletion_protection]
stubbed: [email_mfa_configuration, web_authn_configuration]
lacks:
  ministack: [defaults]  # its update resets nothing
