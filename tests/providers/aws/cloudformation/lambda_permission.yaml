type: AWS::Lambda::Permission
accepted:
  ? updates action, updates principal, updates source_arn, updates source_account, updates principal_org_id,
    updates function_url_auth_type, updates invoked_via_function_url
  : An update writes the statement anew, while a stand-in keeps the access.
