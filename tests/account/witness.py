"""The separate client, on an account that has other objects too."""

from unittest import mock

import boto3
from botocore.client import BaseClient
from botocore.exceptions import ClientError

from tests.support.aws import inventory, services  # noqa: F401
from tests.support.aws.reads import Reads
from tests.support.aws.sweep import AwsSweep

REGION = "us-east-1"  # the cases name its zones


class Account:
    """Wherever this machine's credentials lead."""

    name = "aws"

    def __init__(self):
        self._session, self._clients = boto3.Session(region_name=REGION), {}

    def client(self, service, region=REGION, layer=False):
        if (service, region) not in self._clients:
            self._clients[service, region] = self._session.client(service, region)
        return self._clients[service, region]


class AccountWitness(AwsSweep):
    before = None

    def look_around(self):
        """From here on, reads leave out what is there now. Tells whether the key is free."""
        is_free = not self.tags()
        # A read with an expression in it is of one object, which will be another by then.
        fixed = [name for name, read in self.written.reads.items() if self.reads.resolve(read[1]) == read[1]]
        self.before = {name: self.reads.get(name) for name in fixed}
        self.forget()
        return is_free

    def forget(self):
        self._tags, self.reads = None, Reads(self.written.reads, self.aws.client, self.kind.service, self.before)

    def objects(self):
        service = self.aws.client(self.kind.service).meta.service_model.signing_name
        return inventory.objects(self.aws.client, [service])

    def outage(self):
        def refuse(client, operation, params):
            raise ClientError({"Error": {"Code": "AccessDenied", "Message": "The sweep's outage."}}, operation)

        return mock.patch.object(BaseClient, "_make_api_call", refuse)

    def audit(self, allowed, writes):
        self.forget()
