base: {apiVersion: v1, kind: ConfigMap, metadata: {name: web}}
cases:
  - {name: default namespace, stored: {metadata.namespace: default, metadata.uid: null}}
  - {name: no name, patch: {metadata: {name: null}}, errors: [metadata.name Required name-required]}
  - {name: generated name, patch: {metadata: {name: null, generateName: web-}}, stored: {metadata.name: web-xxxxx}}
  - name: bad prefix
    patch: {metadata: {name: null, generateName: Web-}}
    errors: [metadata.generateName Invalid dns-subdomain, metadata.name Invalid dns-subdomain]
  - {name: the character before a prefix's dash is masked, patch: {metadata: {generateName: web_-}}}
  - {name: namespace with a dot, patch: {metadata: {namespace: a.b}}, errors: [metadata.namespace Invalid dns-label]}
  - {name: label value, patch: {metadata: {labels: {a: "b c"}}}, errors: [metadata.labels Invalid label-value]}
  - {name: capitals in a label's domain, patch: {metadata: {labels: {A.io/b: c}}}, errors: [metadata.labels Invalid qualified-name]}
  - {name: capitals in an annotation's domain, patch: {metadata: {annotations: {A.io/b: c}}}}
  - {name: finalizer with no domain, patch: {metadata: {finalizers: [mine]}}, errors: ["metadata.finalizers[0] Invalid finalizer-domain"]}
  - name: opposed finalizers
    patch: {metadata: {finalizers: [orphan, foregroundDeletion]}}
    errors: [metadata.finalizers Invalid finalizer-conflict]
  - name: owner with no uid
    patch: {metadata: {ownerReferences: [{apiVersion: v1, kind: Pod, name: a}]}}
    errors: [metadata.ownerReferences.uid Invalid owner-incomplete]
  - name: repeated owner
    patch: {metadata: {ownerReferences: [&owner {apiVersion: v1, kind: Pod, name: a, uid: b, controller: true}, *owner]}}
    warnings: [owner-repeated]
    stored: {metadata.ownerReferences.1: null}
  - name: deleting by an update
    previous: {}
    patch: {metadata: {deletionTimestamp: "2025-01-01T00:00:00Z"}}
    errors: [metadata.deletionTimestamp Invalid immutable]
  - name: new finalizer while deleting
    previous: {metadata: {uid: a, deletionTimestamp: "2025-01-01T00:00:00Z"}}
    patch: {metadata: {finalizers: [a.io/b]}}
    errors: [metadata.finalizers Forbidden finalizer-while-deleting]
  - {name: bytes as numbers, patch: {binaryData: {a: [104, 105]}}, stored: {binaryData.a: aGk=}}
  - {name: unpadded base64, patch: {binaryData: {a: aGk}}, errors: ["binaryData[a] BadBase64 base64"]}
  - {name: bad time, patch: {metadata: {creationTimestamp: yesterday}}, errors: [metadata.creationTimestamp BadTime time]}
---
base: {apiVersion: v1, kind: ConfigMap, metadata: {name: web}}
cases:
  - name: owned by an Event
    patch: {metadata: {ownerReferences: [{apiVersion: v1, kind: Event, name: a, uid: '1'}]}}
    errors: [metadata.ownerReferences Invalid owner-kind]
