key: {}
account_wide: GuardDuty in the region
costs: a charge for the events that it reads
deletion: force
reads:
  all: [list_detectors, {}]
  it: [get_detector, {DetectorId: "=all.DetectorIds[0]"}]
exists: all.DetectorIds
tags: it.Tags
steps:
  - set: {enable: false, finding_publishing_frequency: ONE_HOUR}
    see: {"it.[Status, FindingPublishingFrequency]": [DISABLED, ONE_HOUR]}
dropped:
  "it.[Status, FindingPublishingFrequency]": [ENABLED, SIX_HOURS]
