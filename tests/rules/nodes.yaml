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
    errors: [spec.podCIDRs Invalid node-cidr-families]
  - name: mapped range
    patch: {spec: {podCIDRs: [10.1.0.0/24, "::ffff:10.2.0.0/120"]}}
    errors: [spec.podCIDRs Invalid node-cidr-families]
  - name: unreadable range
    patch: {spec: {podCIDRs: [10.1.0.0/24, bad]}}
    errors: [spec.podCIDRs InternalError node-cidr-families, spec.podCIDRs Invalid node-cidr-families, 'spec.podCIDRs[1] Invalid cidr']
  - name: host bits
    patch: {spec: {podCIDR: 10.1.0.1/24}}
    warnings: [cidr-not-canonical]
  - name: taints
    patch:
      spec:
        taints: [{key: a, effect: NoSchedule}, {key: a, value: '-', effect: NoSchedule}, {}, {key: b, effect: Never}]
    errors:
      - metadata.taints[1] Duplicate taint-repeated
      - metadata.taints[1].value Invalid label-value
      - metadata.taints[2].effect Required taint-effect
      - metadata.taints[2].key Invalid qualified-name
      - metadata.taints[3].effect NotSupported taint-effect
  - name: annotated taints
    patch: {metadata: {annotations: {scheduler.alpha.kubernetes.io/taints: '[{"Key": "a", "effect": "Never"}]'}}}
    errors: ['metadata.annotations.scheduler.alpha.kubernetes.io/taints[0].effect NotSupported taint-effect']
  - name: annotated taints of the wrong type
    patch: {metadata: {annotations: {scheduler.alpha.kubernetes.io/taints: '[{"key": 1}]'}}}
    errors: [metadata.annotations Invalid node-annotation-json]
  - name: avoided pods
    patch:
      metadata:
        annotations:
          scheduler.alpha.kubernetes.io/preferAvoidPods: '{"preferAvoidPods": [{"podSignature": {"podController": {"controller": false}}}]}'
    errors:
      - metadata.annotations.scheduler.alpha.kubernetes.io/preferAvoidPods[0].PodSignature.PodController.Controller Invalid avoid-pods-controller
  - name: avoided pods of no owner
    patch: {metadata: {annotations: {scheduler.alpha.kubernetes.io/preferAvoidPods: '{"preferAvoidPods": [{}]}'}}}
    errors: ['metadata.annotations.scheduler.alpha.kubernetes.io/preferAvoidPods[0].PodSignature Required avoid-pods-controller']
  - name: unreadable avoided pods
    patch: {metadata: {annotations: {scheduler.alpha.kubernetes.io/preferAvoidPods: x}}}
    errors: [metadata.annotations.AvoidPods Invalid node-annotation-json]
  - name: status
    patch: {status: {capacity: {pods: 1500m}, allocatable: {cpu: -1}, nodeInfo: {swap: {capacity: 0}}}}
    errors: [metadata.nodeSwapStatus.capacity Invalid range, status.allocatable.cpu Invalid range, status.capacity.pods Invalid resource-whole-number]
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
    errors: [spec.externalID Forbidden immutable, spec.podCIDRs Forbidden immutable, spec.providerID Forbidden immutable]
  - name: repeated address
    previous: {status: {addresses: [{type: Hostname, address: a}, {type: Hostname, address: a}]}}
    errors: ['status.addresses[1] Duplicate node-address-repeated']
  - name: declared features
    release: "1.35"
    gates: {NodeDeclaredFeatures: true}
    patch: {status: {declaredFeatures: [B, B, A/b, c]}}
    errors:
      - status.declaredFeatures[1] Duplicate node-feature-order
      - status.declaredFeatures[2] Invalid node-feature-order
      - status.declaredFeatures[3] Invalid node-feature-name
  - name: an update cannot add a source of configuration, so a bad one is dropped
    previous: {}
    patch: {spec: {configSource: {configMap: {namespace: a.b, uid: c, kubeletConfigKey: d/e}}}}
    warnings: []
    stored: {spec.configSource: null}
