type: AWS::EC2::VPCPeeringConnection
names: {auto_accept: null, requester: VpcPeeringConnectionOptions, accepter: PeerVpcPeeringConnectionOptions}
