type: AWS::CodePipeline::Pipeline
