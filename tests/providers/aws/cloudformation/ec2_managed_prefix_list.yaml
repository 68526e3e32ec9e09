type: AWS::EC2::PrefixList
names: {entry: Entries}
accepted:
  replaces address_family: ModifyManagedPrefixList has no place for it.
