base: {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: Example.com/Disk}
cases:
  - name: class defaults
    warnings: []
    stored: {reclaimPolicy: Delete, volumeBindingMode: Immediate}
  - name: class values
    patch: {provisioner: a b, reclaimPolicy: Recycle, volumeBindingMode: "", parameters: {"": a}}
    errors: [parameters Invalid parameter-name, provisioner Invalid qualified-name, reclaimPolicy NotSupported allowed-values, volumeBindingMode NotSupported allowed-values]
  - name: empty reclaim policy
    patch: {reclaimPolicy: ""}
    warnings: []
  - name: empty topology
    patch: {allowedTopologies: [{}]}
    errors: ['allowedTopologies[0].matchLabelExpressions Duplicate topology-repeated']
  - name: repeats in a topology
    patch: {allowedTopologies: [{matchLabelExpressions: [{key: a, values: [x, x]}, {key: a}]}]}
    errors:
      - allowedTopologies[0].matchLabelExpressions[0].values[1] Duplicate topology-repeated
      - allowedTopologies[0].matchLabelExpressions[1].key Duplicate topology-repeated
      - allowedTopologies[0].matchLabelExpressions[1].values Required required
  - name: topology in another order
    patch:
      allowedTopologies:
        - {matchLabelExpressions: [{key: a, values: [x, z]}]}
        - {matchLabelExpressions: [{key: a, values: [z, x]}]}
    errors: ['allowedTopologies[1].matchLabelExpressions Duplicate topology-repeated']
  - name: beta topology label
    patch: {allowedTopologies: [{matchLabelExpressions: [{key: failure-domain.beta.kubernetes.io/zone, values: [x]}]}]}
    warnings: [deprecated-node-label]
  - name: class changes
    previous: {}
    patch: {provisioner: b, parameters: {a: b}, reclaimPolicy: Retain, volumeBindingMode: WaitForFirstConsumer}
    errors: [parameters Forbidden immutable, provisioner Forbidden immutable, reclaimPolicy Forbidden immutable, volumeBindingMode Invalid immutable]
  - name: empty parameters on update
    previous: {}
    patch: {parameters: {}}
    errors: [parameters Forbidden parameters-empty-update]
  - name: class may expand
    previous: {}
    patch: {allowVolumeExpansion: true}
    warnings: []
---
base:
  apiVersion: storage.k8s.io/v1
  kind: VolumeAttributesClass
  metadata: {name: gold}
  driverName: d
  parameters: {iops: '1'}
cases:
  - name: no attributes
    patch: {driverName: null, parameters: null}
    errors: [driverName Required required, parameters Required required]
  - name: attributes change
    previous: {}
    patch: {driverName: e, parameters: {iops: "2"}}
    errors: [driverName Forbidden immutable, parameters Forbidden immutable]
  - name: beta attributes
    release: "1.33"
    gates: {VolumeAttributesClass: true}
    patch: {apiVersion: storage.k8s.io/v1beta1, parameters: null}
    errors: [parameters Required required]
---
base: {apiVersion: storage.k8s.io/v1, kind: CSIStorageCapacity, metadata: {name: zone-a}, storageClassName: fast}
cases:
  - name: negative capacity
    patch: {storageClassName: null, capacity: -1, maximumVolumeSize: -1}
    errors: [capacity Invalid range, storageClassName Invalid dns-subdomain]
  - name: beta capacity label
    patch: {nodeTopology: {matchLabels: {beta.kubernetes.io/os: linux}}}
    warnings: [deprecated-node-label]
  - name: capacity moves
    previous: {}
    patch: {nodeTopology: {}, storageClassName: slow}
    errors: [nodeTopology Invalid immutable, storageClassName Invalid immutable]
---
base: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, metadata: {name: csi.example.com}}
cases:
  - name: driver defaults
    warnings: []
    stored:
      spec.attachRequired: true
      spec.volumeLifecycleModes: [Persistent]
      spec.seLinuxMount: false
      metadata.generation: null
  - name: driver name
    patch: {metadata: {name: CSI}}
    errors: [metadata.name Invalid dns-subdomain]
  - name: driver values
    patch: {spec: {fsGroupPolicy: "", volumeLifecycleModes: [Forever]}}
    errors: [spec.fsGroupPolicy NotSupported allowed-values, spec.volumeLifecycleModes NotSupported allowed-values]
  - name: tokens
    patch: {spec: {tokenRequests: [{expirationSeconds: 599}, {expirationSeconds: 599}]}}
    errors: ['spec.tokenRequests[0].expirationSeconds Invalid range', 'spec.tokenRequests[1].audience Duplicate token-audience-repeated']
  - name: driver changes
    previous: {}
    patch: {spec: {attachRequired: false, volumeLifecycleModes: [Ephemeral]}}
    errors: [spec.attachedRequired Invalid immutable, spec.volumeLifecycleModes Invalid immutable]
  - name: driver learns of pods
    previous: {}
    patch: {spec: {podInfoOnMount: true}}
    warnings: []
    stored: {metadata.generation: 1}
---
base: {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: node-1}, spec: {drivers: [{name: d, nodeID: a}]}}
cases:
  - name: node drivers
    patch: {spec: {drivers: [{name: d, topologyKeys: ["", a, a]}, {name: d, nodeID: a, allocatable: {count: -1}}]}}
    errors:
      - spec.drivers[0] Duplicate topology-repeated
      - spec.drivers[0] Invalid qualified-name
      - spec.drivers[0] Required required
      - spec.drivers[0].nodeID Required required
      - spec.drivers[1].allocatable.count Invalid range
      - spec.drivers[1].name Duplicate csi-node-driver-repeated
  - name: driver replaced
    previous: {}
    patch: {spec: {drivers: [{name: e, nodeID: b}]}}
    warnings: []
  - name: count changes
    previous: {}
    patch: {spec: {drivers: [{name: d, nodeID: a, allocatable: {count: 1}}]}}
    errors: [spec.drivers Invalid csi-node-driver-immutable]
  - name: mutable count changes
    release: "1.35"
    previous: {}
    patch: {spec: {drivers: [{name: d, nodeID: a, allocatable: {count: 1}}]}}
---
base:
  apiVersion: storage.k8s.io/v1
  kind: VolumeAttachment
  metadata: {name: a}
  spec: {attacher: d, nodeName: node-1, source: {persistentVolumeName: pv}}
cases:
  - name: empty attachment
    patch: {spec: null}
    errors: [spec.attacher Invalid csi-driver-name, spec.attacher Required required, spec.nodeName Invalid dns-subdomain, spec.source Required attachment-one-source]
  - name: both attachment sources
    patch: {spec: {source: {inlineVolumeSpec: {}}}}
    errors: [spec.source Forbidden attachment-one-source]
  - name: inline volume
    patch:
      spec:
        source:
          persistentVolumeName: null
          inlineVolumeSpec: {capacity: {storage: 1}, volumeMode: Block, local: {path: /a}}
    errors:
      - spec.source.inlineVolumeSpec.accessModes Required required
      - spec.source.inlineVolumeSpec.capacity Forbidden inline-volume-field
      - spec.source.inlineVolumeSpec.csi Required required
      - spec.source.inlineVolumeSpec.nodeAffinity Required local-volume-affinity
      - spec.source.inlineVolumeSpec.volumeMode Forbidden inline-volume-field
  - name: attachment changes
    previous: {}
    patch: {spec: {attacher: "-", source: {persistentVolumeName: PV}}}
    errors: [spec Invalid immutable]
