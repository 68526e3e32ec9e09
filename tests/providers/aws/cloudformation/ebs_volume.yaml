type: AWS::EC2::Volume
names:
  type: VolumeType
accepted:
  replaces availability_zone, replaces encrypted, replaces kms_key_id, replaces snapshot_id: ModifyVolume takes none of them.
