key: {name: it}
base: {public_key: "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f ann@laptop\r\n"}
reads:
  it: [describe_key_pairs, {KeyNames: [it], IncludePublicKey: true}]
exists: it.KeyPairs
tags: it.KeyPairs[0].Tags
steps:
  - set: {public_key: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f}
    replace: true
    see: {"it.KeyPairs[].contains(PublicKey, 'AAAAIAEB')": [true]}
