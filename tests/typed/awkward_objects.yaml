apiVersion: typed.example.com/v1
kind: Widget
metadata:
  name: full
  labels: {app.kubernetes.io/version: "1.10", camelCase: "no"}
  ownerReferences: [{apiVersion: v1, kind: Pod, name: web, uid: "010"}]
spec:
  size: 3
  ratio: 0.5
  enabled: false
  started: "2024-05-01T10:00:00.123456789+02:00"
  mode: "say \"hi\"\\\n`"
  port: "8080"
  owner: null
  fooBar: a
  foo_bar: b
  foo-bar: c
  FooBar: d
  foo_bar_2: e
  hostIPs: []
  class: f
  from: g
  func: h
  self: i
  type: ""
  list: [0, 9007199254740993]
  int: 0
  None: j
  toDict: k
  attributeMap: l
  discriminator: m
  marshalJSON: "n"
  additionalFields: o
  __class__: p
  3d: true
  "-": q
  größe: r
  example.com/zone: s
  "a\"b`c,d": t
  empty: {}
  anything: [1, {snake_key: null}]
  values: {camelKey: {snake_key: [true]}}
  matrix: [[1.5, null], []]
  ports: {httpPort: 80, admin_port: "50%"}
  partsByName: {leftSide: [{partName: bolt, inStock: false}]}
  parts: {byName: {sorted: true}}
  plugin: {pluginName: u, PLUGINNAME: v, extraOption: {depth: 1}}
  template: {apiVersion: v1, kind: ConfigMap, metadata: {name: inner}, data: {key: value}}
---
apiVersion: typed.example.com/v1
kind: Widget
metadata: {name: bare}
spec: {}
---
apiVersion: typed.example.com/v1beta1
kind: Widget
metadata: {name: open}
spec: {anyKey: [1]}
