key: {name: shop.example}
emulators: [ministack]
deletion: force  # ministack verifies it at once
reads:
  it: [get_email_identity, {EmailIdentity: shop.example}]
  labels: [list_tags_for_resource, {ResourceArn: "arn:aws:ses:us-east-1:123456789012:identity/shop.example"}]
exists: it.IdentityType
tags: labels.Tags
stubbed: [configuration_set_name, dkim_signing_attributes, mail_from_domain, behavior_on_mx_failure, email_forwarding_enabled]
