# Rules that few objects meet.
base:
  apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: {name: a}
  spec: {devices: {requests: [&request {name: a, exactly: {deviceClassName: a}}]}}
cases:
  - name: admin access
    patch: {spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a, adminAccess: true}}]}}}
    warnings: [advice-admin-access]
  - name: an attribute with two slashes
    patch: {spec: {devices: {constraints: [{matchAttribute: example.com/a/b}]}}}
    warnings: [advice-device-attribute-name]
  - name: an attribute with no domain
    patch: {spec: {devices: {constraints: [{matchAttribute: model}]}}}
    errors:
      - spec.devices.constraints[0].matchAttribute Invalid device-attribute-domain
  - name: an attribute with a bad domain
    patch: {spec: {devices: {constraints: [{matchAttribute: a_b/model}]}}}
    errors:
      - spec.devices.constraints[0].matchAttribute Invalid device-domain
  - name: a count of all devices
    patch: {spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a, allocationMode: All, count: 2}}]}}}
    errors:
      - spec.devices.requests[0].exactly.count Invalid device-count
  - name: parameters for no driver
    patch: {spec: {devices: {config: [{opaque: {parameters: {}}}]}}}
    errors:
      - spec.devices.config[0].opaque.driver Invalid device-domain
      - spec.devices.config[0].opaque.driver Required device-driver
  - name: parameters that are a list
    patch: {spec: {devices: {config: [{opaque: {driver: example.com, parameters: [1]}}]}}}
    errors:
      - spec.devices.config[0].opaque.parameters Invalid device-parameters
  - name: a request twice
    patch: {spec: {devices: {requests: [*request, *request]}}}
    errors:
      - spec.devices.requests[1].name Duplicate device-repeated-name
  - name: a request for nothing
    patch: {spec: {devices: {requests: [{name: a}]}}}
    errors:
      - spec.devices.requests[0] Required device-request-form
  - name: a toleration of any value, with one
    patch: {spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a, tolerations: [{key: a, operator: Exists, value: b}]}}]}}}
    errors:
      - spec.devices.requests[0].exactly.tolerations[0].value Invalid device-toleration-value
  - name: a derived attribute that nothing uses
    release: "1.37"
    gates: {DRADerivedAttributes: true}
    patch: {spec: {devices: {requests: [{name: a, exactly: {deviceClassName: a, derivedAttributes: [{name: example.com/a, expression: "1"}]}}]}}}
    errors:
      - spec.devices.requests[0].exactly.derivedAttributes[0].name Invalid device-derived-unused
  - name: a class for a native resource
    gates: {DRAExtendedResource: true}
    patch: {kind: DeviceClass, spec: {devices: null, extendedResourceName: cpu}}
    errors:
      - spec.extendedResourceName Invalid device-extended-resource
---
base:
  apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata: {name: a}
  spec: {driver: example.com, nodeName: a, pool: {name: a, generation: 1, resourceSliceCount: 1}}
cases:
  - name: a version with a v
    patch: {spec: {devices: [{name: a, attributes: {driver: {version: v1.2.3}}}]}}
    errors:
      - spec.devices[0].attributes[driver].version Invalid device-attribute-version
  - name: too many attributes
    patch:
      spec:
        devices: [{name: a, attributes: {a0: &one {int: 1}, a1: *one, a2: *one, a3: *one, a4: *one, a5: *one, a6: *one, a7: *one, a8: *one, a9: *one, a10: *one, a11: *one, a12: *one, a13: *one, a14: *one, a15: *one, a16: *one, a17: *one, a18: *one, a19: *one, a20: *one, a21: *one, a22: *one, a23: *one, a24: *one, a25: *one, a26: *one, a27: *one, a28: *one, a29: *one, a30: *one, a31: *one, a32: *one}}]
    errors:
      - spec.devices[0] Invalid device-too-many
  - name: a device with no description, in 1.32
    release: "1.32"
    patch: {apiVersion: resource.k8s.io/v1beta1, spec: {devices: [{name: a}]}}
    errors:
      - spec.devices[0].basic Required device-basic
