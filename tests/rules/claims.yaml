base:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
cases:
  - name: defaults
    patch: {status: {phase: Bound}}
    warnings: []
    stored: {spec.volumeMode: Filesystem, status.phase: Pending}
  - name: empty
    patch: {spec: {accessModes: null, resources: null}}
    errors: [spec.accessModes Required required, 'spec.resources[storage] Required claim-size']
  - name: no bytes
    patch: {spec: {resources: {requests: {storage: 0}}}}
    errors: ['spec.resources[storage] Invalid claim-size']
  - name: thousandths of bytes
    patch: {spec: {resources: {requests: {storage: 100m}}}}
    warnings: [fractional-bytes]
  - name: exbibytes
    patch: {spec: {resources: {requests: {storage: 1Ei}}}}
    warnings: [fractional-bytes]
  - name: modes
    patch: {spec: {accessModes: [ReadWriteOncePod, ReadOnlyMany, Write], volumeMode: ""}}
    errors: [spec.accessModes Forbidden access-mode-exclusive, spec.accessModes NotSupported allowed-values, spec.volumeMode NotSupported allowed-values]
  - name: class names
    patch: {spec: {storageClassName: Fast, volumeAttributesClassName: Gold}}
    errors: [spec.storageClassName Invalid dns-subdomain, spec.volumeAttributesClassName Invalid dns-subdomain]
  - name: empty class names
    patch: {spec: {storageClassName: "", volumeAttributesClassName: ""}}
    warnings: []
  - name: class annotation
    patch: {metadata: {annotations: {volume.beta.kubernetes.io/storage-class: fast}}}
    warnings: [deprecated-annotation]
  - name: clone
    patch: {spec: {dataSource: {kind: PersistentVolumeClaim, name: a}}}
    warnings: []
    stored: {spec.dataSourceRef.name: a}
  - name: unknown source
    patch: {spec: {dataSource: {kind: Backup, name: a}}}
    warnings: [advice-data-source-ignored]
    stored: {spec.dataSource: null}
  - name: reference without a group
    patch: {spec: {dataSourceRef: {kind: Backup}}}
    errors:
      - spec.dataSource Invalid claim-source-kind
      - spec.dataSource.name Required required
      - spec.dataSourceRef Invalid claim-source-kind
      - spec.dataSourceRef.name Required required
  - name: reference to another namespace
    patch: {spec: {dataSourceRef: {kind: Backup, namespace: other}}}
    warnings: [advice-gated-field]
    stored: {spec.dataSourceRef: null}
  - name: sources differ
    patch: {spec: {dataSource: {apiGroup: A, kind: K, name: a}, dataSourceRef: {apiGroup: a, kind: K, name: a}}}
    errors: [spec Invalid claim-sources-differ, spec.dataSource.apiGroup Invalid dns-subdomain]
  - name: same size in other units
    previous: {}
    patch: {spec: {resources: {requests: {storage: 2048Mi}}}}
    warnings: []
  - name: the manifest of a claim stands for a bound one
    previous: {}
    patch: {spec: {resources: {requests: {storage: 3Gi}}}}
  - name: unbound claim grows
    previous: {metadata: {uid: u}, status: {phase: Pending}}
    patch: {spec: {resources: {requests: {storage: 3Gi}}}}
    errors: [spec Forbidden claim-spec-immutable]
  - name: size removed
    previous: {}
    patch: {spec: {resources: {requests: null}}}
    errors: [spec Forbidden claim-spec-immutable, spec.resources.requests.storage Forbidden claim-shrinks, 'spec.resources[storage] Required claim-size']
  - name: first class and volume
    previous: {}
    patch: {spec: {storageClassName: fast, volumeName: pv}}
    warnings: []
  - name: other volume
    previous: {spec: {volumeName: a}}
    patch: {spec: {volumeName: b}}
    errors: [spec Forbidden claim-spec-immutable]
  - name: other mode
    previous: {}
    patch: {spec: {volumeMode: Block}}
    errors: [spec Forbidden claim-spec-immutable, volumeMode Invalid immutable]
  - name: class moves to the field
    previous: {metadata: {annotations: {volume.beta.kubernetes.io/storage-class: a}}}
    patch: {spec: {storageClassName: a}}
    warnings: []
  - name: class changes on the way
    previous: {metadata: {annotations: {volume.beta.kubernetes.io/storage-class: a}}}
    patch: {spec: {storageClassName: b}}
    errors: [metadata.annotations.volume.beta.kubernetes.io/storage-class Invalid claim-class-annotation, spec Forbidden claim-spec-immutable]
  - name: attributes class removed
    previous: {metadata: {uid: u}, status: {phase: Pending}, spec: {volumeAttributesClassName: gold}}
    errors: [spec Forbidden claim-spec-immutable]
---
base:
  apiVersion: v1
  kind: PersistentVolumeClaim
  metadata: {name: data}
  spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}
previous:
  metadata: {uid: 6f1c2a4e-0000-4000-8000-000000000000}
  spec: {volumeAttributesClassName: gold, resources: {requests: {storage: 3Gi}}}
  status: {phase: Bound, capacity: {storage: 1Gi}}
cases:
  - name: bound claim grows
    patch: {spec: {resources: {requests: {storage: 4Gi}}, volumeAttributesClassName: silver}}
    warnings: []
  - name: failed expansion taken back
    warnings: []
  - name: bound claim shrinks
    patch: {spec: {resources: {requests: {storage: 1Gi}}}}
    errors: [spec.resources.requests.storage Forbidden claim-shrinks]
  - name: bound claim asks for more kinds
    patch: {spec: {resources: {requests: {cpu: 1}}}}
    errors: [spec Forbidden claim-spec-immutable]
