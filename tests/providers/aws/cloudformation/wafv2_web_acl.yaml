type: AWS::WAFv2::WebACL
names: {custom_response_body: CustomResponseBodies}
