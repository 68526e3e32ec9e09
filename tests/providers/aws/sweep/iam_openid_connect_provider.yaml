key: {url: "https://login.shop.example/id/It"}
base: {thumbprint_list: [aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa]}
reads:
  it:
    - get_open_id_connect_provider
    - {OpenIDConnectProviderArn: "arn:aws:iam::123456789012:oidc-provider/login.shop.example/id/It"}
exists: it.Url
tags: it.Tags
steps:
  - set: {client_id_list: [b, a], thumbprint_list: [bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb]}
    see: {sort(it.ClientIDList): [a, b], it.ThumbprintList: [bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb]}
  - set: {client_id_list: [b, c]}
    see: {sort(it.ClientIDList): [b, c]}
dropped:
  it.ClientIDList: []
