type: AWS::EC2::KeyPair
names:
  public_key: PublicKeyMaterial
