key: {}
emulators: [moto, ministack]
account_wide: the password policy
reads:
  it: [get_account_password_policy, {}]
exists: it.PasswordPolicy
steps:
  - set:
      minimum_password_length: 14
      require_lowercase_characters: true
      require_uppercase_characters: true
      require_numbers: true
      require_symbols: true
    see: {"it.PasswordPolicy.[MinimumPasswordLength, RequireSymbols, RequireNumbers]": [14, true, true]}
  - set: {allow_users_to_change_password: false, max_password_age: 90, password_reuse_prevention: 24, hard_expiry: true}
    see: {"it.PasswordPolicy.[MinimumPasswordLength, MaxPasswordAge, PasswordReusePrevention, HardExpiry]": [14, 90, 24, true]}
dropped:
  "it.PasswordPolicy.[MinimumPasswordLength, RequireNumbers, AllowUsersToChangePassword]": [6, false, true]
  it.PasswordPolicy.ExpirePasswords: false
lacks:
  ministack: [defaults]  # it keeps what a call leaves out
