base: {apiVersion: v1, kind: Namespace, metadata: {name: shop}}
cases:
  - name: defaults
    warnings: []
    stored: {spec.finalizers: [kubernetes], status.phase: Active, metadata.labels: {kubernetes.io/metadata.name: shop}}
  - name: generated name
    patch: {metadata: {name: null, generateName: shop-}}
    warnings: []
  - name: name with a dot
    patch: {metadata: {name: a.b}}
    errors: [metadata.name Invalid dns-label]
  - name: name that is no label value
    patch: {metadata: {name: a-}}
    errors: [metadata.labels Invalid label-value, metadata.name Invalid dns-label]
  - name: finalizer without a domain
    patch: {spec: {finalizers: [cleanup]}}
    errors: [spec.finalizers Invalid finalizer-domain]
  - name: finalizers are kept
    previous: {}
    patch: {spec: {finalizers: [cleanup]}}
    warnings: []
    stored: {spec.finalizers: [kubernetes]}
---
base: {apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}
cases:
  - name: secrets by name
    patch: {secrets: [{name: a, namespace: b}]}
    warnings: []
    stored: {secrets: [{name: a}]}
  - name: mountable secrets
    patch: {metadata: {annotations: {kubernetes.io/enforce-mountable-secrets: "true"}}}
    warnings: [deprecated-annotation]
---
base: {apiVersion: v1, kind: Binding, metadata: {name: web}, target: {name: node-1}}
cases:
  - name: binding
  - name: binding to no node
    patch: {target: {kind: Pod, name: null}}
    errors: [target.kind NotSupported allowed-values, target.name Required required]
