type: AWS::ECS::Cluster
names: {setting: ClusterSettings}
