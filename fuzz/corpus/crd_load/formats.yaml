apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {plural: widgets, kind: Widget}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          bsonobjectid: {type: string, format: bsonobjectid}
          byte: {type: string, format: byte}
          cidr: {type: string, format: cidr}
          creditcard: {type: string, format: creditcard}
          date: {type: string, format: date}
          date-time: {type: string, format: date-time}
          duration: {type: string, format: duration}
          email: {type: string, format: email}
          hexcolor: {type: string, format: hexcolor}
          hostname: {type: string, format: hostname}
          ipv4: {type: string, format: ipv4}
          ipv6: {type: string, format: ipv6}
          isbn: {type: string, format: isbn}
          isbn10: {type: string, format: isbn10}
          mac: {type: string, format: mac}
          rgbcolor: {type: string, format: rgbcolor}
          ssn: {type: string, format: ssn}
          uri: {type: string, format: uri}
          uuid4: {type: string, format: uuid4}
          pattern: {type: string, pattern: '(?i)(?P<a>\p{Greek}|\P{^L}[[:alpha:]\pN]\B\Q.\E){1,3}'}
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: a}
bsonobjectid: 507f1f77bcf86cd799439011
byte: aGVsbG8=
cidr: 10.0.0.0/8
creditcard: 4111 1111 1111 1111
date: '2024-02-29'
date-time: '2024-02-29t23:59:59.123+01:00'
duration: 3 weeks 2d
email: 'g: Jo (x) <"a b"@[1.2.3.4]>;'
hexcolor: '#fff'
hostname: é.example.com
ipv4: ::ffff:1.2.3.4
ipv6: ::1
isbn: 978-0321751041
isbn10: 080442957X
mac: 001a.2b3c.4d5e
rgbcolor: rgb(255, 0,12)
ssn: 123-45-6789
uri: https://a.b/c?d#e
uuid4: f47ac10b58cc4372a5670e02b2c3d479
pattern: αβ
