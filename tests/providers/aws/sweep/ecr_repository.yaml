key: {name: shop/it}
reads:
  it: [describe_repositories, {}]
  access: [get_repository_policy, {repositoryName: shop/it}]
  expiry: [get_lifecycle_policy, {repositoryName: shop/it}]
steps:
  - set: {encryption_configuration: {encryption_type: KMS}}
    replace: true
    see: {"it.repositories[].encryptionConfiguration.encryptionType": [KMS]}
  - set:
      image_tag_mutability: IMMUTABLE_WITH_EXCLUSION
      image_tag_mutability_exclusion_filter: [{filter: latest}, {filter: "dev-*", filter_type: WILDCARD}]
      image_scanning_configuration: {scan_on_push: true}
      policy:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {AWS: "210987654321"}, Action: ["ecr:BatchGetImage"]}]
      lifecycle_policy:
        rules:
          - {rulePriority: 2, selection: {tagStatus: any, countType: imageCountMoreThan, countNumber: 90}, action: {type: expire}}
          - rulePriority: 1
            selection: {tagStatus: tagged, tagPrefixList: [pr, dev], countType: imageCountMoreThan, countNumber: 5}
            action: {type: expire}
    see:
      "it.repositories[].[imageTagMutability, imageScanningConfiguration.scanOnPush]": [[IMMUTABLE_WITH_EXCLUSION, true]]
      "it.repositories[].imageTagMutabilityExclusionFilters[].filter": ["dev-*", latest]
      "access.policyText.Statement[].Action[]": ["ecr:BatchGetImage"]
      "expiry.lifecyclePolicyText.rules[].selection.countNumber": [5, 90]
dropped:
  "it.repositories[].[imageTagMutability, imageScanningConfiguration.scanOnPush]": [[MUTABLE, false]]
  access.error: RepositoryPolicyNotFoundException
  expiry.error: LifecyclePolicyNotFoundException
