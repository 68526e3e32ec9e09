resource "aws_ebs_volume" "it" {
  availability_zone = "us-east-1a"
  size              = 8
  tags              = { Name = "it" }
}

resource "aws_key_pair" "it" {
  key_name   = "it"
  public_key = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEBAQEB shop"
}

resource "aws_launch_template" "it" {
  name          = "web"
  image_id      = "ami-12c6146b"
  instance_type = "t3.micro"
  lifecycle {
    ignore_changes = [tag_specifications] # moto lists its own tags there
  }
}

resource "aws_instance" "it" {
  ami           = "ami-12c6146b"
  instance_type = "t3.micro"
  subnet_id     = aws_subnet.a.id
  tags          = { Name = "it" }
}

resource "aws_volume_attachment" "it" {
  device_name = "/dev/sdf"
  volume_id   = aws_ebs_volume.it.id
  instance_id = aws_instance.it.id
}

resource "aws_autoscaling_group" "it" {
  name                = "web"
  min_size            = 0
  max_size            = 1
  vpc_zone_identifier = local.subnets
  launch_template {
    id      = aws_launch_template.it.id
    version = "1"
  }
}

resource "aws_autoscaling_policy" "it" {
  name                   = "up"
  autoscaling_group_name = aws_autoscaling_group.it.name
  adjustment_type        = "ChangeInCapacity"
  scaling_adjustment     = 1
  cooldown               = 300
  lifecycle {
    ignore_changes = [predictive_scaling_configuration] # moto gives an empty one
  }
}

resource "aws_dynamodb_table" "it" {
  name         = "orders"
  hash_key     = "id"
  billing_mode = "PAY_PER_REQUEST"
  attribute {
    name = "id"
    type = "S"
  }
}

resource "aws_appautoscaling_target" "it" {
  service_namespace  = "dynamodb"
  resource_id        = "table/${aws_dynamodb_table.it.name}"
  scalable_dimension = "dynamodb:table:ReadCapacityUnits"
  min_capacity       = 1
  max_capacity       = 5
}

resource "aws_appautoscaling_policy" "it" {
  name               = "reads"
  policy_type        = "TargetTrackingScaling"
  service_namespace  = aws_appautoscaling_target.it.service_namespace
  resource_id        = aws_appautoscaling_target.it.resource_id
  scalable_dimension = aws_appautoscaling_target.it.scalable_dimension
  target_tracking_scaling_policy_configuration {
    target_value = 70
    predefined_metric_specification {
      predefined_metric_type = "DynamoDBReadCapacityUtilization"
    }
  }
}
