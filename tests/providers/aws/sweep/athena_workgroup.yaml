key: {name: shop-it}
reads:
  it: [get_work_group, {WorkGroup: shop-it}]
  labels: [list_tags_for_resource, {ResourceARN: "arn:aws:athena:us-east-1:123456789012:workgroup/shop-it"}]
exists: it.WorkGroup
tags: labels.Tags
steps:
  - set:
      description: For analysts
      state: DISABLED
      configuration:
        enforce_workgroup_configuration: false
        bytes_scanned_cutoff_per_query: 20000000
        result_configuration: {output_location: "s3://shop-results/"}
    see:
      "it.WorkGroup.[State, Configuration.EnforceWorkGroupConfiguration]": [DISABLED, false]
      it.WorkGroup.Configuration.ResultConfiguration.OutputLocation: s3://shop-results/
dropped:
  "it.WorkGroup.[State, Configuration.EnforceWorkGroupConfiguration]": [ENABLED, true]
  "it.WorkGroup.Configuration.[BytesScannedCutoffPerQuery, ResultConfiguration.OutputLocation]": [null, null]
