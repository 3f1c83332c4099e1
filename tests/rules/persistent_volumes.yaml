base:
  apiVersion: v1
  kind: PersistentVolume
  metadata: {name: data}
  spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: d, volumeHandle: h}}
cases:
  - name: defaults
    warnings: []
    stored: {spec.persistentVolumeReclaimPolicy: Retain, spec.volumeMode: Filesystem, status.phase: Pending}
  - name: empty
    patch: {spec: null}
    errors: [spec Required volume-source-required, spec.accessModes Required required, spec.capacity NotSupported volume-capacity, spec.capacity Required required]
  - name: other capacity
    patch: {spec: {capacity: {cpu: 0}}}
    errors: [spec.capacity NotSupported volume-capacity, 'spec.capacity[cpu] Invalid volume-capacity']
  - name: unknown values
    patch:
      spec: {persistentVolumeReclaimPolicy: Keep, volumeMode: Raw, storageClassName: A, volumeAttributesClassName: ''}
    errors:
      - spec.persistentVolumeReclaimPolicy NotSupported allowed-values
      - spec.storageClassName Invalid dns-subdomain
      - spec.volumeAttributesClassName Required required
      - spec.volumeMode NotSupported allowed-values
  - name: recycled root
    patch: {spec: {csi: null, hostPath: {path: /./}, persistentVolumeReclaimPolicy: Recycle}}
    errors: [spec.persistentVolumeReclaimPolicy Forbidden recycle-root]
  - name: recycled folder
    patch: {spec: {csi: null, hostPath: {path: /a}, persistentVolumeReclaimPolicy: Recycle}}
    warnings: [recycle-deprecated]
  - name: flex beside another source
    patch: {spec: {hostPath: {path: /a}, flexVolume: {}}}
    errors: [spec.csi Forbidden volume-one-source, spec.flexVolume.driver Required required]
  - name: local without a node
    patch: {spec: {csi: null, local: {path: ..}, volumeAttributesClassName: gold}}
    errors: [spec.csi Required attributes-class-csi, spec.local.path Invalid path-backstep, spec.nodeAffinity Required local-volume-affinity]
  - name: empty affinity
    patch: {spec: {csi: null, local: {path: /a}, nodeAffinity: {}}}
    errors: [spec.nodeAffinity.required Required required]
  - name: affinity for no label value
    patch:
      spec:
        nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: ['-']}]}]}}
    errors: ['spec.nodeAffinity.required.nodeSelectorTerms[0].matchExpressions[0].values[0] Invalid label-value']
  - name: csi secrets
    patch:
      spec:
        csi: {nodeStageSecretRef: {}, nodeExpandSecretRef: {}, controllerPublishSecretRef: {name: A, namespace: a.b}}
    errors:
      - spec.csi.controllerPublishSecretRef.name Invalid dns-subdomain
      - spec.csi.controllerPublishSecretRef.namespace Invalid dns-label
      - spec.csi.nodeExpandSecretRef.name Required required
      - spec.csi.nodeExpandSecretRef.namespace Required required
  - name: empty namespaces
    patch: {spec: {csi: null, glusterfs: {endpoints: e, path: p, endpointsNamespace: ""}}}
    errors: [spec.glusterfs.endpointsNamespace Invalid dns-label]
  - name: iscsi secret
    patch: {spec: {csi: null, iscsi: {targetPortal: p, iqn: eui.0123456789abcdef, secretRef: {}}}}
    errors: [spec.iscsi.secretRef.name Required required]
  - name: mount options annotation
    patch: {metadata: {annotations: {volume.beta.kubernetes.io/mount-options: ro}}}
    errors: [metadata.annotations.volume.beta.kubernetes.io/mount-options Forbidden mount-options-annotation]
  - name: mount options annotation of nfs
    patch:
      metadata: {annotations: {volume.beta.kubernetes.io/mount-options: ro}}
      spec: {csi: null, nfs: {server: s, path: /}}
    warnings: [deprecated-annotation]
  - name: grows
    previous: {}
    patch: {spec: {capacity: {storage: 2Gi}, csi: {controllerExpandSecretRef: {name: a, namespace: b}}}}
    warnings: []
  - name: other source and mode
    previous: {}
    patch: {spec: {csi: {volumeHandle: g}, volumeMode: Block}}
    errors: [spec.persistentvolumesource Forbidden volume-source-immutable, volumeMode Invalid immutable]
  - name: attributes class removed
    previous: {spec: {volumeAttributesClassName: gold}}
    errors: [spec.volumeAttributesClassName Forbidden attributes-class-removed]
---
base:
  apiVersion: v1
  kind: PersistentVolume
  metadata: {name: data}
  spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, local: {path: /a}}
previous:
  spec:
    nodeAffinity:
      required: {nodeSelectorTerms: [{matchExpressions: [{key: beta.kubernetes.io/os, operator: Exists}]}]}
cases:
  - name: label leaves beta
    patch:
      spec:
        nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/os, operator: Exists}]}]}}
    warnings: []
  - name: other label
    patch:
      spec:
        nodeAffinity:
          required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/arch, operator: Exists}]}]}
    errors: [nodeAffinity Invalid volume-affinity-immutable]
  - name: other label with mutable affinity
    release: "1.35"
    gates: {MutablePVNodeAffinity: true}
    patch:
      spec:
        nodeAffinity:
          required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/arch, operator: Exists}]}]}
