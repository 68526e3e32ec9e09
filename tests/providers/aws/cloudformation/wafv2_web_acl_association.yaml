type: AWS::WAFv2::WebACLAssociation
accepted:
  updates web_acl_arn: A resource has one web ACL, and AssociateWebACL puts another in its place.
