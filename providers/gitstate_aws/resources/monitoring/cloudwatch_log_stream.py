from __future__ import annotations

from gitstate_aws.declared import Always, Call, Create, DeclaredType, InTerraform, Read, arn, keyed


class LogStream(DeclaredType):
    name = "aws.cloudwatch_log_stream"
    doc = "A stream in a log group, for a writer such as Firehose that doesn't make its own."
    given = "aws.cloudwatch_log_group"
    example = """\
deliveries:
  type: aws.cloudwatch_log_stream
  key: {log_group_name: "${{ resources.logs.name }}", name: S3Delivery}
"""
    notes = """\
A stream's description trails its events, and gitstate doesn't ask for the right to read those, so every stream counts
as having some. `discover` lists no streams, since nearly all are made by their writers.
"""
    key = {
        "log_group_name": keyed("logGroupName", "The log group.", parent="aws.cloudwatch_log_group"),
        "name": keyed("logStreamName", "The stream's name.", pattern="^[^:*]+$"),
    }
    outputs = {"arn": arn("logs:log-group:{log_group_name}:log-stream:{name}")}

    service = "logs"
    id = "{log_group_name}:stream:{name}"
    finds = Read("DescribeLogStreams", "logStreams", logStreamNamePrefix="{name}")
    scans = None
    creates = Create("CreateLogStream", taken="ResourceAlreadyExistsException")
    deletes = Call("DeleteLogStream")
    data = [Always("log events")]
    terraform = InTerraform(id="{name}")
    absent = ("ResourceNotFoundException",)
    passing = {"OperationAbortedException": 1}
