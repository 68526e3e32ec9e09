type: AWS::ApiGatewayV2::Api
names: {routes: null, authorizers: null, stages: null}
