resource "aws_organizations_organization" "it" {}

resource "aws_organizations_organizational_unit" "it" {
  name      = "shop"
  parent_id = aws_organizations_organization.it.roots[0].id
}

resource "aws_organizations_policy" "it" {
  name       = "shop"
  content    = local.policy
  depends_on = [aws_organizations_organization.it]
}

resource "aws_identitystore_group" "it" {
  identity_store_id = "d-1234567890"
  display_name      = "Shop"
}

resource "aws_identitystore_user" "it" {
  identity_store_id = "d-1234567890"
  user_name         = "ada"
  display_name      = "Ada"
  name {
    given_name  = "Ada"
    family_name = "Byron"
  }
}

resource "aws_identitystore_group_membership" "it" {
  identity_store_id = "d-1234567890"
  group_id          = aws_identitystore_group.it.group_id
  member_id         = aws_identitystore_user.it.user_id
}

resource "aws_shield_protection_group" "it" {
  protection_group_id = "shop"
  aggregation         = "MAX"
  pattern             = "ALL"
}

resource "aws_inspector2_filter" "it" {
  name   = "shop"
  action = "NONE"
  filter_criteria {
    aws_account_id {
      comparison = "EQUALS"
      value      = "123456789012"
    }
  }
}
