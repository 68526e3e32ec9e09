type: AWS::Glue::Database
names: {comment: DatabaseInput, properties: DatabaseInput}
