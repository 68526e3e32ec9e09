"""One account on both emulators, for a project whose types neither has all of."""

import re
import threading
from dataclasses import replace
from urllib.parse import urlencode

from tests.support.aws.emulator import Emulator, service_of

ON_MINISTACK = {"cognito-idp", "eks", "elasticache", "wafv2"}
_SUBNET = re.compile(rb"subnet-[0-9a-f]+")


class Split:
    """moto has the other services. ministack's ElastiCache checks subnets, so each of moto's gets a twin there."""

    name = "moto or ministack"

    def __init__(self, ministack):
        self._moto, self._ministack = Emulator(), ministack
        self._lock = threading.Lock()
        self.identify, self.bucket_account = self._moto.identify, self._moto.bucket_account

    def close(self):
        self._moto.close()

    def reset(self):
        self._moto.reset()
        self._ministack.reset()
        self._twins = {}

    def answer(self, request):
        service = service_of(request)
        if service != "elasticache":
            return (self._ministack if service in ON_MINISTACK else self._moto).answer(request)
        with self._lock:
            body = _SUBNET.sub(lambda id: self._twin(id[0], request), request.body)
            originals = {twin: id for id, twin in self._twins.items()}
        reply = self._send(request, body)
        return replace(reply, body=_SUBNET.sub(lambda id: originals.get(id[0], id[0]), reply.body))

    def _twin(self, id, request):
        if id not in self._twins:
            signed = {"authorization": request.headers["authorization"].replace("/elasticache/", "/ec2/")}
            ec2 = replace(request, headers=request.headers | signed)
            vpc = re.search(r"vpc-\w+", self._send(ec2, b"Action=DescribeVpcs").body.decode())[0]
            call = {"Action": "CreateSubnet", "VpcId": vpc, "CidrBlock": f"172.31.{200 + len(self._twins)}.0/24"}
            self._twins[id] = _SUBNET.search(self._send(ec2, urlencode(call).encode()).body)[0]
        return self._twins[id]

    def _send(self, request, body):
        headers = request.headers | {"content-length": str(len(body))}
        return self._ministack.answer(replace(request, headers=headers, body=body))
