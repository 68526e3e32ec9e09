key: {name: shop-it}
emulators: [moto, ministack]
deletion: force
base:
  destination: extended_s3
  extended_s3_configuration:
    <<: &bucket {role_arn: "arn:aws:iam::123456789012:role/shop", bucket_arn: "arn:aws:s3:::shop-it-123456789012"}
    prefix: in/
    compression_format: GZIP
reads:
  it: [describe_delivery_stream, &it {DeliveryStreamName: shop-it}]
  labels: [list_tags_for_delivery_stream, *it]
  web: [describe_delivery_stream, {DeliveryStreamName: shop-web}]
  splunk: [describe_delivery_stream, {DeliveryStreamName: shop-splunk}]
exists: it.DeliveryStreamDescription
tags: labels.Tags
exclusive: [destination, http_endpoint_configuration, splunk_configuration, access_key_wo, access_key_wo_version]
steps:
  - set:
      extended_s3_configuration: {<<: *bucket, prefix: in/, buffering_size: 64}
      server_side_encryption: {enabled: true}
    see:
      "it.DeliveryStreamDescription.Destinations[0].ExtendedS3DestinationDescription.[CompressionFormat == 'GZIP', BufferingHints]":
        [false, {SizeInMBs: 64, IntervalInSeconds: 300}]
      it.DeliveryStreamDescription.DeliveryStreamEncryptionConfiguration.Status: ENABLED
dropped:
  it.DeliveryStreamDescription.DeliveryStreamEncryptionConfiguration.Status: DISABLED
variants:
  - key: {name: shop-web}
    properties:
      destination: http_endpoint
      http_endpoint_configuration: {url: "https://logs.shop.example", name: Logs, s3_configuration: *bucket}
      access_key_wo: open-sesame
      access_key_wo_version: 1
    see: {"web.DeliveryStreamDescription.Destinations[0].HttpEndpointDestinationDescription.EndpointConfiguration.Name": Logs}
  - key: {name: shop-splunk}
    properties:
      destination: splunk
      splunk_configuration: {hec_endpoint: "https://splunk.shop.example", hec_endpoint_type: Raw, s3_configuration: *bucket}
      kinesis_source_configuration:
        {kinesis_stream_arn: "arn:aws:kinesis:us-east-1:123456789012:stream/shop", role_arn: "arn:aws:iam::123456789012:role/shop"}
    see: {splunk.DeliveryStreamDescription.DeliveryStreamType: KinesisStreamAsSource}
lacks:
  ministack: [examples]
