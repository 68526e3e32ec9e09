type: AWS::S3::Bucket
names: {schedule: InventoryConfigurations.ScheduleFrequency, filter: InventoryConfigurations.Prefix}
