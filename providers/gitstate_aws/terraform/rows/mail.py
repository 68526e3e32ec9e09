"""SES's Terraform types that have no type of their own here. Each describes a part of one identity."""

PROPERTIES = {
    "aws_ses_domain_identity": ("aws.sesv2_email_identity", "name"),
    "aws_ses_domain_dkim": ("aws.sesv2_email_identity", "dkim_signing_attributes"),
    "aws_ses_domain_mail_from": ("aws.sesv2_email_identity", "mail_from_domain"),
}

LEFT_OUT: dict[str, str] = {}
