key: {name: It}
base:
  saml_metadata_document: "<EntityDescriptor entityID='one'>${{ range(400) | join(' ') }}</EntityDescriptor>"
reads:
  it: [get_saml_provider, {SAMLProviderArn: "arn:aws:iam::123456789012:saml-provider/It"}, iam, layer]
exists: it.SAMLMetadataDocument
tags: it.Tags
steps:
  - set:
      saml_metadata_document: "<EntityDescriptor entityID='two'>${{ range(400) | join(' ') }}</EntityDescriptor>"
    see: {"contains(it.SAMLMetadataDocument, 'two')": true}
