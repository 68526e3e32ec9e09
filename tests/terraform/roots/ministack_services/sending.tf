resource "aws_sesv2_configuration_set" "it" {
  configuration_set_name = "shop"
}

resource "aws_sesv2_configuration_set_event_destination" "it" {
  configuration_set_name = aws_sesv2_configuration_set.it.configuration_set_name
  event_destination_name = "bounces"
  event_destination {
    enabled              = true
    matching_event_types = ["BOUNCE"]
    sns_destination {
      topic_arn = "arn:aws:sns:us-east-1:123456789012:bounces"
    }
  }
}
