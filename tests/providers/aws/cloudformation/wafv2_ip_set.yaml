type: AWS::WAFv2::IPSet
accepted:
  replaces ip_address_version: UpdateIPSet has no such parameter.
