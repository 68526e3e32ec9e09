type: AWS::CertificateManager::Certificate
names: {validation_zone_id: DomainValidationOptions.HostedZoneId}
accepted:
  replaces validation_method: UpdateCertificateOptions is documented only from EMAIL to DNS. A new certificate serves either way.
  reads validation_method: DescribeCertificate gives it for each domain.
  updates validation_zone_id, reads validation_zone_id: It only says where we write the records, and is no part of the certificate.
