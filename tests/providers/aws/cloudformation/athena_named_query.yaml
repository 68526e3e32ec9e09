type: AWS::Athena::NamedQuery
names: {query: QueryString}
