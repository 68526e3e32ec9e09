given:
  zone: {type: aws.route53_zone, key: {name: shop.example}}
key: {tags: {Name: it}}
base: {domain_name: shop.example}
reads:
  list: [list_certificates, {}]
  it: [describe_certificate, {CertificateArn: "=list.CertificateSummaryList[0].CertificateArn"}]
  zones: [list_hosted_zones, {}, route53]
  records: [list_resource_record_sets, {HostedZoneId: "=zones.HostedZones[0].Id"}, route53]
steps:
  - set:
      domain_name: WWW.shop.example
      subject_alternative_names: ["*.www.shop.example", www.shop.example, api.shop.example]
      key_algorithm: EC_prime256v1
    replace: true
    see: {"sort(it.Certificate.SubjectAlternativeNames)": ["*.www.shop.example", api.shop.example, www.shop.example]}
  - set: {validation_zone_id: "${{ resources.zone.id }}"}
    see: {"length(records.ResourceRecordSets[?Type == 'CNAME'])": 2}
dropped: {"length(records.ResourceRecordSets[?Type == 'CNAME'])": 2}
variants:
  - key: {tags: {Name: by-mail}}
    properties: {domain_name: mail.example, validation_method: EMAIL}
    see: {"length(list.CertificateSummaryList[?DomainName == 'mail.example'])": 1}
