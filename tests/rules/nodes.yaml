base: {apiVersion: v1, kind: Node, metadata: {name: node-1}}
cases:
  - name: allocatable from capacity
    patch: {status: {capacity: {cpu: 100u}}}
    warnings: []
    stored: {status.allocatable.cpu: 1m}
  - name: older range wins
    patch: {spec: {podCIDR: 10.1.0.0/24, podCIDRs: [10.2.0.0/24, bad]}}
    warnings: []
    stored: {spec.podCIDRs: [10.1.0.0/24]}
  - name: two ranges of a family
    patch: {spec: {podCIDRs: [10.1.0.0/24, 10.2.0.0/24]}}
    errors: [spec.podCIDRs Invalid]
  - name: mapped range
    patch: {spec: {podCIDRs: [10.1.0.0/24, "::ffff:10.2.0.0/120"]}}
    errors: [spec.podCIDRs Invalid]
  - name: unreadable range
    patch: {spec: {podCIDRs: [10.1.0.0/24, bad]}}
    errors: [spec.podCIDRs InternalError, spec.podCIDRs Invalid, 'spec.podCIDRs[1] Invalid']
  - name: host bits
    patch: {spec: {podCIDR: 10.1.0.1/24}}
    warnings: [cidr-not-canonical]
  - name: taints
    patch:
      spec:
        taints: [{key: a, effect: NoSchedule}, {key: a, value: '-', effect: NoSchedule}, {}, {key: b, effect: Never}]
    errors:
      - metadata.taints[1] Duplicate
      - metadata.taints[1].value Invalid
      - metadata.taints[2].effect Required
      - metadata.taints[2].key Invalid
      - metadata.taints[3].effect NotSupported
  - name: annotated taints
    patch: {metadata: {annotations: {scheduler.alpha.kubernetes.io/taints: '[{"Key": "a", "effect": "Never"}]'}}}
    errors: ['metadata.annotations.scheduler.alpha.kubernetes.io/taints[0].effect NotSupported']
  - name: annotated taints of the wrong type
    patch: {metadata: {annotations: {scheduler.alpha.kubernetes.io/taints: '[{"key": 1}]'}}}
    errors: [metadata.annotations Invalid]
  - name: avoided pods
    patch:
      metadata:
        annotations:
          scheduler.alpha.kubernetes.io/preferAvoidPods: '{"preferAvoidPods": [{"podSignature": {"podController": {"controller": false}}}]}'
    errors:
      - metadata.annotations.scheduler.alpha.kubernetes.io/preferAvoidPods[0].PodSignature.PodController.Controller Invalid
  - name: avoided pods of no owner
    patch: {metadata: {annotations: {scheduler.alpha.kubernetes.io/preferAvoidPods: '{"preferAvoidPods": [{}]}'}}}
    errors: ['metadata.annotations.scheduler.alpha.kubernetes.io/preferAvoidPods[0].PodSignature Required']
  - name: unreadable avoided pods
    patch: {metadata: {annotations: {scheduler.alpha.kubernetes.io/preferAvoidPods: x}}}
    errors: [metadata.annotations.AvoidPods Invalid]
  - name: status
    patch: {status: {capacity: {pods: 1500m}, allocatable: {cpu: -1}, nodeInfo: {swap: {capacity: 0}}}}
    errors: [metadata.nodeSwapStatus.capacity Invalid, status.allocatable.cpu Invalid, status.capacity.pods Invalid]
  - name: old fields
    patch: {spec: {externalID: a, configSource: {}}}
    warnings: [node-external-id]
    stored: {spec.configSource: null}
  - name: first range and provider
    previous: {}
    patch: {spec: {podCIDR: 10.1.0.0/24, providerID: a}, status: {capacity: {cpu: -1}}}
    warnings: []
  - name: identity changes
    previous: {spec: {podCIDR: 10.1.0.0/24, providerID: a}}
    patch: {spec: {externalID: a, providerID: b}}
    errors: [spec.externalID Forbidden, spec.podCIDRs Forbidden, spec.providerID Forbidden]
  - name: repeated address
    previous: {status: {addresses: [{type: Hostname, address: a}, {type: Hostname, address: a}]}}
    errors: ['status.addresses[1] Duplicate']
  - name: declared features
    release: "1.35"
    gates: {NodeDeclaredFeatures: true}
    patch: {status: {declaredFeatures: [B, B, A/b, c]}}
    errors:
      - status.declaredFeatures[1] Duplicate
      - status.declaredFeatures[2] Invalid
      - status.declaredFeatures[3] Invalid
  - name: an update cannot add a source of configuration, so a bad one is dropped
    previous: {}
    patch: {spec: {configSource: {configMap: {namespace: a.b, uid: c, kubeletConfigKey: d/e}}}}
    warnings: []
    stored: {spec.configSource: null}
