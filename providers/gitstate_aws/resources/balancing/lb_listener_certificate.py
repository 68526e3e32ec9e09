from __future__ import annotations

from gitstate_aws.declared import Call, Create, DeclaredType, Nothing, Read, Scalar, keyed
from gitstate_aws.fields import matching

_IT = [{"CertificateArn": "{certificate_arn}"}]


class ListenerCertificate(DeclaredType):
    name = "aws.lb_listener_certificate"
    doc = "A further certificate of an HTTPS or TLS listener, which clients get by the host name that they ask for."
    given = "aws.lb"
    example = """\
shop_name:
  type: aws.acm_certificate
  key: {tags: {Name: shop}}
  properties: {domain_name: shop.example.com}
blog_name:
  type: aws.acm_certificate
  key: {tags: {Name: blog}}
  properties: {domain_name: blog.example.com}
https:
  type: aws.lb_listener
  key: {load_balancer_arn: "${{ resources.front.arn }}", port: 443}
  properties:
    protocol: HTTPS
    certificate_arn: ${{ resources.shop_name.arn }}
    default_action: [{type: fixed-response, fixed_response: {content_type: text/plain, status_code: 404}}]
blog:
  type: aws.lb_listener_certificate
  key: {listener_arn: "${{ resources.https.arn }}", certificate_arn: "${{ resources.blog_name.arn }}"}
"""
    key = {
        "listener_arn": keyed("ListenerArn", "The listener.", pattern="^arn:", parent="aws.lb_listener"),
        "certificate_arn": keyed("CertificateArn", "The certificate.", shape=Scalar(matching("^arn:")), holds=True),
    }

    service = "elbv2"
    iam_prefix = "elasticloadbalancing"
    id = "{listener_arn}_{certificate_arn}"
    finds = Read("DescribeListenerCertificates", "Certificates[?!IsDefault]")
    creates = Create("AddListenerCertificates", Certificates=_IT)
    deletes = Call("RemoveListenerCertificates", Certificates=_IT)
    data = [Nothing("the certificate itself stays")]
    absent = ("ListenerNotFound",)
    passing = {"CertificateNotFound": 4}
