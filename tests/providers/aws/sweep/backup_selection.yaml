given:
  vault: {type: aws.backup_vault, key: {name: shop-it}}
  plan:
    type: aws.backup_plan
    key: {name: shop-it}
    properties: {rule: [{rule_name: nightly, target_vault_name: "${{ resources.vault.name }}"}]}
key: {plan_id: "${{ resources.plan.id }}", name: it}
emulators: [ministack]
base: {iam_role_arn: "arn:aws:iam::123456789012:role/shop", resources: ["arn:aws:dynamodb:*:*:table/*"]}
reads:
  plans: [list_backup_plans, {}]
  all: [list_backup_selections, {BackupPlanId: &plan "=plans.BackupPlansList[?BackupPlanName == 'shop-it'] | [0].BackupPlanId"}]
  it: [get_backup_selection, {BackupPlanId: *plan, SelectionId: "=all.BackupSelectionsList[0].SelectionId"}]
exists: all.BackupSelectionsList
steps:
  - set:
      iam_role_arn: arn:aws:iam::123456789012:role/other
      resources: ["*"]
      not_resources: ["arn:aws:s3:::*"]
      selection_tag: [{type: STRINGEQUALS, key: backup, value: nightly}]
      condition: {string_like: [{key: "aws:ResourceTag/stage", value: "prod*"}]}
    replace: true
    see: {"it.BackupSelection.Conditions.StringLike[].ConditionValue": ["prod*"], "length(all.BackupSelectionsList)": 1}
