key: {}
emulators: [moto, ministack]
account_wide: the alias
deletion: force
base: {account_alias: shop-123456789012}
reads:
  all: [list_account_aliases, {}]
exists: all.AccountAliases
steps:
  - set: {account_alias: store-123456789012}
    see: {all.AccountAliases: [store-123456789012]}
