type: AWS::KinesisFirehose::DeliveryStream
names:
  destination: null
  extended_s3_configuration: ExtendedS3DestinationConfiguration
  http_endpoint_configuration: HttpEndpointDestinationConfiguration
  splunk_configuration: SplunkDestinationConfiguration
  kinesis_source_configuration: KinesisStreamSourceConfiguration
  server_side_encryption: DeliveryStreamEncryptionConfigurationInput
accepted:
  replaces extended_s3_configuration: Only for dynamic partitioning, which a stream has from its creation or never.
  reads extended_s3_configuration, reads http_endpoint_configuration, reads splunk_configuration, reads kinesis_source_configuration:
    DescribeDeliveryStream gives all of them but the key, which is a property of its own.
