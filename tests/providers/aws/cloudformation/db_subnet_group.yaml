type: AWS::RDS::DBSubnetGroup
names: {description: DBSubnetGroupDescription}
