base: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: kata}, handler: kata}
cases:
  - {name: negative overhead, patch: {overhead: {podFixed: {cpu: "-1"}}}, errors: ["overhead.limits[cpu] Invalid range"]}
  - name: tolerations are checked on an update too
    previous: {}
    patch: {handler: other, scheduling: {tolerations: [{key: a, effect: Never}, {key: a, effect: Never}]}}
    errors:
      - handler Invalid immutable
      - scheduling.tolerations.tolerations[0].effect NotSupported toleration-effect
      - scheduling.tolerations.tolerations[1].effect NotSupported toleration-effect
      - scheduling.tolerations[1] Duplicate toleration-repeated
---
base: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: high}, value: 1000000000}
cases:
  - {name: the highest, stored: {preemptionPolicy: PreemptLowerPriority, metadata.generation: 1}}
  - {name: too high, patch: {value: 1000000001}, errors: [value Forbidden priority-too-high]}
  - {name: a system name, patch: {metadata: {name: system-mine}}, errors: [metadata.name Forbidden priority-system-name]}
  - {name: changed, previous: {}, patch: {value: 1, preemptionPolicy: Never}, errors: [value Forbidden immutable, preemptionPolicy Invalid immutable]}
---
base: {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: leader}}
cases:
  - {name: no duration, patch: {spec: {leaseDurationSeconds: 0}}, errors: [spec.leaseDurationSeconds Invalid range]}
  - {name: a gated field, patch: {spec: {strategy: Mine}}, warnings: [advice-gated-field], stored: {spec.strategy: null}}
  - {name: its gate on, gates: {CoordinatedLeaderElection: true}, patch: {spec: {strategy: Mine}}, errors: [spec.strategy.strategy NotSupported allowed-values]}
  - name: a gated field in use
    previous: {metadata: {uid: a}, spec: {strategy: example.com/mine}}
    patch: {spec: {strategy: Mine}}
    errors: [spec.strategy.strategy NotSupported allowed-values]
---
base:
  apiVersion: apiregistration.k8s.io/v1
  kind: APIService
  metadata: {name: v1.example.com}
  spec: {group: example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1}
cases:
  - {name: local, stored: {status.conditions.0.reason: Local}}
  - {name: misnamed, patch: {spec: {version: v2}}, errors: [metadata.name Invalid api-service-name]}
  - {name: half a service, patch: {spec: {service: {name: a}}}, errors: [spec.service.namespace Required required]}
---
base:
  apiVersion: authorization.k8s.io/v1
  kind: LocalSubjectAccessReview
  spec: {user: jane, resourceAttributes: {namespace: default}}
cases:
  - {name: a review, stored: {metadata.namespace: default, status: null}}
  - {name: named, patch: {metadata: {name: a}}, errors: [metadata Invalid review-metadata]}
  - {name: elsewhere, patch: {metadata: {namespace: shop}}, errors: [spec.resourceAttributes.namespace Invalid review-namespace]}
  - {name: about nobody, patch: {spec: {user: null}}, errors: [spec.user Invalid review-subject]}
---
base:
  apiVersion: coordination.k8s.io/v1beta1
  kind: LeaseCandidate
  metadata: {name: scheduler-1}
  spec: {leaseName: scheduler, binaryVersion: 1.34.0, emulationVersion: 1.34.0, strategy: OldestEmulationVersion}
gates: {AllAlpha: true, AllBeta: true}
cases:
  - {name: a version with a v, patch: {spec: {binaryVersion: v1.34.0}}, errors: [spec.binaryVersion Invalid lease-versions, spec.binaryVersion Invalid semver]}
  - {name: emulating a later version, patch: {spec: {emulationVersion: 1.35.0}}, errors: [spec.binaryVersion Invalid lease-versions]}
  - name: a strategy without its version
    patch: {spec: {emulationVersion: null}}
    errors: [spec.emulationVersion Required lease-versions]
  - name: a strategy of one's own
    patch: {spec: {strategy: example.com/a b}}
    errors: [spec.strategy.strategy Invalid qualified-name]
---
base: {apiVersion: internal.apiserver.k8s.io/v1alpha1, kind: StorageVersion, metadata: {name: garden.pumps}, spec: {}}
gates: {AllAlpha: true, AllBeta: true}
cases:
  - {name: a storage version}
  - {name: a storage version with no group, patch: {metadata: {name: deployments}}, errors: [metadata.name Invalid storage-version-name]}
  - {name: a resource that starts with a digit, patch: {metadata: {name: apps.1st}}, errors: [metadata.name Invalid storage-version-name]}
