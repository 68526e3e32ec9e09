given:
  settings: {type: aws.sesv2_configuration_set, key: {name: it}}
  topic: {type: aws.sns_topic, key: {name: it}}
key: {configuration_set_name: "${{ resources.settings.name }}", name: it}
emulators: [ministack]
base:
  event_destination: {enabled: true, matching_event_types: [SEND, BOUNCE], sns_destination: {topic_arn: "${{ resources.topic.arn }}"}}
reads:
  all: [get_configuration_set_event_destinations, {ConfigurationSetName: it}]
exists: all.EventDestinations
steps:
  - set:
      event_destination:
        matching_event_types: [OPEN]
        cloud_watch_destination:
          dimension_configuration: [{dimension_name: kind, dimension_value_source: MESSAGE_TAG, default_dimension_value: other}]
    see:
      "all.EventDestinations[0].[Enabled, MatchingEventTypes, SnsDestination]": [false, [OPEN], null]
      "all.EventDestinations[0].CloudWatchDestination.DimensionConfigurations[].DimensionName": [kind]
