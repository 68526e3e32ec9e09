none: There it is an item of the endpoint's RouteTableIds, which is compared for aws.vpc_endpoint.
