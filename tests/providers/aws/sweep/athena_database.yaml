key: {name: shop_it}
emulators: [moto, ministack]
reads:
  it: [get_database, {Name: shop_it}]
  labels: [get_tags, {ResourceArn: "arn:aws:glue:us-east-1:123456789012:database/shop_it"}]
exists: it.Database
tags: labels.Tags
steps:
  - set: {comment: "The shop's logs", properties: {team: web}}
    see: {"it.Database.[Description, Parameters.team]": ["The shop's logs", web]}
dropped: {"it.Database.Description || it.Database.Parameters.team": null}
lacks:
  ministack: [defaults]
