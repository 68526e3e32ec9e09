from __future__ import annotations

from gitstate_aws.declared import Call, Create, Patch, Read, Sometimes, TagCalls, arn, keyed, member, output
from gitstate_aws.resources.identity.identity_providers import IdentityProvider, end_of_arn


class SamlProvider(IdentityProvider):
    name = "aws.iam_saml_provider"
    doc = "Lets roles trust the assertions of a SAML identity provider. Its `id` is its ARN."
    example = """\
staff:
  type: aws.iam_saml_provider
  key: {name: staff}
  properties:
    saml_metadata_document: |
      <?xml version="1.0" encoding="UTF-8"?>
      <EntityDescriptor xmlns="urn:oasis:names:tc:SAML:2.0:metadata" entityID="https://login.shop.example/saml">
        <IDPSSODescriptor WantAuthnRequestsSigned="false"
          protocolSupportEnumeration="urn:oasis:names:tc:SAML:2.0:protocol">
          <KeyDescriptor use="signing">
            <KeyInfo xmlns="http://www.w3.org/2000/09/xmldsig#">
              <X509Data>
                <X509Certificate>The provider's certificate goes here, in Base64.</X509Certificate>
              </X509Data>
            </KeyInfo>
          </KeyDescriptor>
          <NameIDFormat>urn:oasis:names:tc:SAML:2.0:nameid-format:persistent</NameIDFormat>
          <NameIDFormat>urn:oasis:names:tc:SAML:1.1:nameid-format:emailAddress</NameIDFormat>
          <SingleSignOnService Binding="urn:oasis:names:tc:SAML:2.0:bindings:HTTP-POST"
            Location="https://login.shop.example/saml/post"/>
          <SingleSignOnService Binding="urn:oasis:names:tc:SAML:2.0:bindings:HTTP-Redirect"
            Location="https://login.shop.example/saml/redirect"/>
        </IDPSSODescriptor>
      </EntityDescriptor>
"""
    notes = """\
One that others' roles trust is deleted only with `deletion: force`. No emulator has its tags, so the tests' layer
stands in for them.
"""
    key = {"name": keyed("Name", "The provider's name.", shape=end_of_arn(r"^[a-zA-Z0-9_.-]{1,128}$"), read="Arn")}
    properties = {
        "saml_metadata_document": member(
            "SAMLMetadataDocument",
            "The XML that the identity provider publishes, usually read from a file.",
            required=True,
            spell=lambda text: text.removeprefix("\ufeff").replace("\r\n", "\n").strip(),  # IAM refuses a BOM
        )
    }
    id = "arn:{partition}:iam::{account}:saml-provider/{name}"
    outputs = {
        "arn": arn(id),
        "saml_provider_uuid": output("SAMLProviderUUID", "The id in its own sign-in URL."),
    }
    plain = "saml_metadata_document"

    target = {"SAMLProviderArn": "{arn}"}
    finds = Read("GetSAMLProvider", SAMLProviderArn="{arn}")
    scans = Read("ListSAMLProviders", "SAMLProviderList")
    built_in = "ends_with(Arn, '_DO_NOT_DELETE')"  # Identity Center's
    creates = Create("CreateSAMLProvider", taken="EntityAlreadyExists")
    updates = [Patch("UpdateSAMLProvider")]
    deletes = Call("DeleteSAMLProvider")
    tag_calls = TagCalls("TagSAMLProvider", "UntagSAMLProvider")
    data = [Sometimes("private keys that decrypt assertions", "PrivateKeyList")]
