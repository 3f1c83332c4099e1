# An attribute has the type google.protobuf.Any, until lists of attributes make it dyn.
base: {apiVersion: resource.k8s.io/v1, kind: DeviceClass, metadata: {name: gpu}}
cases:
  - name: alone
    patch: {spec: {selectors: [{cel: {expression: "device.attributes['a.com'].b"}}]}}
  - name: compared
    patch: {spec: {selectors: [{cel: {expression: "device.attributes['a.com'].b == 'x' && device.attributes['a.com'].b < 3"}}]}}
  - name: exists
    patch: {spec: {selectors: [{cel: {expression: "device.attributes['a.com'].b.exists(m, m == 'a')"}}]}}
    errors: ["spec.selectors[0].cel.expression Invalid device-expression"]
  - name: all
    patch: {spec: {selectors: [{cel: {expression: "device.attributes['a.com'].b.all(m, m == 'a')"}}]}}
    errors: ["spec.selectors[0].cel.expression Invalid device-expression"]
  - name: map
    patch: {spec: {selectors: [{cel: {expression: "device.attributes['a.com'].b.map(m, m) == []"}}]}}
    errors: ["spec.selectors[0].cel.expression Invalid device-expression"]
  - name: filter of a bound one
    patch: {spec: {selectors: [{cel: {expression: "cel.bind(v, device.attributes['a.com'].b, v.filter(m, true) == [])"}}]}}
    errors: ["spec.selectors[0].cel.expression Invalid device-expression"]
  - name: format
    patch: {spec: {selectors: [{cel: {expression: "'%s'.format([device.attributes['a.com'].b]) == ''"}}]}}
    errors: ["spec.selectors[0].cel.expression Invalid device-expression"]
  - name: through dyn
    patch: {spec: {selectors: [{cel: {expression: "dyn(device.attributes['a.com'].b).exists(m, m == 'a')"}}]}}
  - name: a field of one
    patch: {spec: {selectors: [{cel: {expression: "device.attributes['a.com'].b.c"}}]}}
    errors: ["spec.selectors[0].cel.expression Invalid device-expression-type"]
  - name: a comparison of its field
    patch: {spec: {selectors: [{cel: {expression: "device.attributes['a.com'].b.c == 1"}}]}}
  - name: dyn as the result
    patch: {spec: {selectors: [{cel: {expression: "dyn(true)"}}]}}
    errors: ["spec.selectors[0].cel.expression Invalid device-expression-type"]
  - name: two in a list
    patch: {spec: {selectors: [{cel: {expression: "[device.attributes['a.com'].b, device.attributes['a.com'].b].size() == 2"}}]}}
  - name: beside dyn in a list
    patch: {spec: {selectors: [{cel: {expression: "[device.attributes['a.com'].b, dyn(1)].size() == 2"}}]}}
    errors: ["spec.selectors[0].cel.expression Invalid device-expression"]
  - name: beside a string
    patch: {spec: {selectors: [{cel: {expression: "[device.attributes['a.com'].b, 'a'].size() == 2"}}]}}
    errors: ["spec.selectors[0].cel.expression Invalid device-expression"]
  - name: in a conditional
    patch: {spec: {selectors: [{cel: {expression: "true ? device.attributes['a.com'].b : false"}}]}}
  - name: second in a conditional
    patch: {spec: {selectors: [{cel: {expression: "true ? false : device.attributes['a.com'].b"}}]}}
  - name: indexed
    patch: {spec: {selectors: [{cel: {expression: "device.attributes['a.com'].b[0] == 1"}}]}}
  - name: an index's items
    patch: {spec: {selectors: [{cel: {expression: "device.attributes['a.com'].b[0].all(x, true)"}}]}}
    errors: ["spec.selectors[0].cel.expression Forbidden device-expression-cost"]
  - name: in
    patch: {spec: {selectors: [{cel: {expression: "'a' in device.attributes['a.com'].b"}}]}}
  - name: optional
    patch: {spec: {selectors: [{cel: {expression: "device.attributes['a.com'].?b.orValue(false)"}}]}}
  - name: sum
    patch: {spec: {selectors: [{cel: {expression: "(device.attributes['a.com'].b + device.attributes['a.com'].b).all(x, true)"}}]}}
  - name: size
    patch: {spec: {selectors: [{cel: {expression: "size(device.attributes['a.com'].b) == 1 && device.attributes['a.com'].b.startsWith('a')"}}]}}
  - name: the values of a domain
    patch: {spec: {selectors: [{cel: {expression: "device.attributes['a.com'].all(k, v, v == 1)"}}]}}
  - name: mapped to attributes
    patch: {spec: {selectors: [{cel: {expression: "[1].map(i, device.attributes['a.com'].b)[0]"}}]}}
  - name: with dyn in a conditional
    patch: {spec: {selectors: [{cel: {expression: "true ? device.attributes['a.com'].b : dyn(1)"}}]}}
    errors: ["spec.selectors[0].cel.expression Invalid device-expression-type"]
  - name: after dyn in a conditional
    patch: {spec: {selectors: [{cel: {expression: "true ? dyn(1) : device.attributes['a.com'].b"}}]}}
  - name: format of a number
    patch: {spec: {selectors: [{cel: {expression: "'%d'.format([device.attributes['a.com'].b]) == ''"}}]}}
    errors: ["spec.selectors[0].cel.expression Invalid device-expression"]
  - name: a list in 1.36
    release: "1.36"
    gates: {DRAListTypeAttributes: true}
    patch: {spec: {selectors: [{cel: {expression: "device.attributes['a.com'].b.exists(m, m == 'a') && device.attributes['a.com'].b.includes('a')"}}]}}
