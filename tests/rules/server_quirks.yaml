# Where a running server does what nobody would guess.
base:
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec: {containers: [{name: app, image: web}]}
cases:
  - name: before 1.34 an AppArmor profile is also written as an annotation
    release: "1.33"
    patch: &armored {spec: {securityContext: {appArmorProfile: {type: Localhost, localhostProfile: web}}}}
    stored: {metadata.annotations: {container.apparmor.security.beta.kubernetes.io/app: localhost/web}}
  - {name: since 1.34 it is not, patch: *armored, stored: {metadata.annotations: null}}
  - name: too many restart rules are too long
    gates: {ContainerRestartRules: true}
    patch:
      spec:
        containers:
          - name: app
            image: web
            restartPolicy: Never
            restartPolicyRules: [&r {action: Restart, exitCodes: {operator: In, values: [1]}},
                                 *r, *r, *r, *r, *r, *r, *r, *r, *r, *r, *r, *r, *r, *r, *r, *r, *r, *r, *r, *r]
    errors: ["spec.containers[0].restartPolicyRules TooLong too-many"]
  - name: the time of a gated pod's condition is the server's
    patch: {spec: {schedulingGates: [{name: quota}]}}
    stored: {status.conditions: [{type: PodScheduled, status: "False", reason: SchedulingGated, lastProbeTime: null}]}
---
base: {apiVersion: v1, kind: Node, metadata: {name: a}}
cases:
  - name: the zero time is stored as null
    patch: {spec: {taints: [{key: a, effect: NoExecute, timeAdded: "0001-01-01T00:00:00Z"}]}}
    stored: {spec.taints: [{key: a, effect: NoExecute, timeAdded: null}]}
---
base:
  apiVersion: events.k8s.io/v1
  kind: Event
  metadata: {name: a}
  eventTime: "2025-01-02T03:04:05.000000Z"
  type: Normal
  reason: Started
  action: Start
  reportingController: example.com/a
  reportingInstance: a
cases:
  - name: a zero time that is written out counts as set
    patch: &zero {deprecatedLastTimestamp: "0001-01-01T00:00:00Z"}
    errors: [lastTimestamp Invalid event-deprecated-field]
  - {name: but not as a change, previous: {}, patch: *zero}
---
base: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}
cases:
  - name: an update that cannot be allocated is not validated
    previous: {}
    patch: {metadata: {labels: {"a b": c}}, spec: {ipFamilyPolicy: Both}}
    errors: [spec.ipFamilyPolicy NotSupported allowed-values]
---
base:
  apiVersion: v1
  kind: ReplicationController
  metadata: {name: web}
  spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: app, image: web}]}}}
cases:
  - name: an update gets the previous template's warnings
    previous: &odd {spec: {template: {spec: {imagePullSecrets: [{}]}}}}
    patch: {}
    warnings: [previous-template]
  - {name: and not its own, previous: {}, patch: *odd, warnings: [advice-template-warnings]}
  - name: before 1.34 a template's creationTimestamp is written
    release: "1.32"
    patch: {}
    stored: {spec.template.metadata: {labels: {app: web}, creationTimestamp: null}}
---
base:
  apiVersion: storagemigration.k8s.io/v1alpha1
  kind: StorageVersionMigration
  metadata: {name: secrets}
  spec: {resource: {version: v1, resource: secrets}}
cases:
  - name: a migration's paths hold only the last name
    previous: {}
    patch: {spec: {resource: {group: apps, version: v2}}}
    errors: [group Invalid immutable, version Invalid immutable]
  - {name: a migration's finalizer, patch: {metadata: {finalizers: [mine]}}, errors: ["metadata.finalizers[0] Invalid finalizer-domain"]}
---
base:
  apiVersion: coordination.k8s.io/v1beta1
  kind: LeaseCandidate
  metadata: {name: a}
  spec: {leaseName: leader, binaryVersion: 1.34.0}
cases:
  - {name: a candidate's strategy is named twice, patch: {spec: {strategy: Any}}, errors: [spec.strategy.strategy NotSupported allowed-values]}
  - name: so is a lease's
    gates: {CoordinatedLeaderElection: true}
    patch: {apiVersion: coordination.k8s.io/v1, kind: Lease, spec: {leaseName: null, binaryVersion: null, strategy: Any}}
    errors: [spec.strategy.strategy NotSupported allowed-values]
---
base:
  apiVersion: admissionregistration.k8s.io/v1alpha1
  kind: MutatingAdmissionPolicyBinding
  metadata: {name: label}
  spec: {policyName: label, paramRef: {name: a}}
cases:
  - {name: only the alpha binding has a default action, patch: {}, stored: {spec.paramRef.parameterNotFoundAction: Deny}}
---
base: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: a}}
cases:
  - {name: no handler, patch: {}, errors: [handler Invalid dns-label]}
  - {name: no handler since 1.36, release: "1.36", patch: {}, errors: [handler Required required]}
---
base: {apiVersion: storage.k8s.io/v1, kind: CSINode, metadata: {name: a}}
cases:
  - name: a CSINode's status is not the client's
    release: "1.37"
    gates: {CSIVolumeHealth: true}
    patch: {status: {storageHealth: [{name: a}]}}
    stored: {status.storageHealth: null}
---
base: {apiVersion: v1, kind: Endpoints, metadata: {name: db}}
cases:
  - name: a deprecation is told even of what cannot be decoded
    patch: {subset: []}
    errors: [subset UnknownField unknown-field]
    warnings: [api-deprecated]
---
# Go's zero time, and numbers that a float64 rounds.
crd: &clock
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: clocks.example.com}
  spec:
    group: example.com
    scope: Cluster
    names: {kind: Clock, plural: clocks}
    versions:
      - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, maximum: 9223372036854775807}}}
base: {apiVersion: example.com/v1, kind: Clock, metadata: {name: a}}
cases:
  - name: a custom resource deleted at the zero time
    previous: {}
    patch: {metadata: {deletionTimestamp: "0001-01-01T00:00:00Z"}}
    stored: {metadata.deletionTimestamp: null}
  - name: a bound past 2^53
    base: *clock
    stored: {spec.versions.0.schema.openAPIV3Schema.maximum: 9223372036854776000}
---
release: "1.32"
base: {metadata: {name: a}}
cases:
  - name: a node's range twice in 1.32
    patch: {apiVersion: v1, kind: Node, spec: {podCIDRs: [10.0.0.0/24, 10.0.0.0/24]}}
    errors: [spec.podCIDRs Invalid node-cidr-families, "spec.podCIDRs[1] Duplicate node-cidr-families"]
  - name: an unreadable range of two in 1.32
    patch: {apiVersion: networking.k8s.io/v1beta1, kind: ServiceCIDR, spec: {cidrs: [10.0.0.1, "2001:db8::/112"]}}
    errors: [spec.cidrs Invalid service-cidr-one-per-family]
---
base:
  apiVersion: certificates.k8s.io/v1alpha1
  kind: PodCertificateRequest
  metadata: {name: a, uid: stored}
cases:
  - name: a pod certificate request keeps any generateName
    previous: {}
    patch: {metadata: {generateName: _}}
---
base:
  apiVersion: resource.k8s.io/v1beta1
  kind: ResourceSlice
  metadata: {name: a}
  spec: {driver: example.com, nodeName: a, pool: {name: a, resourceSliceCount: 1}}
cases:
  - {name: a beta slice with no devices, stored: {spec.devices: null}}
  - name: a bad attribute name before 1.34
    release: "1.33"
    patch: {spec: {devices: [{name: a, basic: {attributes: {a-b: {bool: true}}}}]}}
    errors: ["spec.devices[0].attributes[a-b] TypeInvalid device-attribute-name"]
---
base:
  apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: {name: a}
  spec: {devices: {constraints: [{distinctAttribute: example.com/a}]}}
cases:
  - name: distinctAttribute is kept with its gate off
    stored: {spec.devices.constraints.0.distinctAttribute: example.com/a}
  - name: distinctAttribute is dropped with its gate off from 1.35
    release: "1.35"
    errors: ["spec.devices.constraints[0].matchAttribute Required device-constraint-form"]
---
base: {apiVersion: v1, kind: LimitRange, metadata: {name: a}}
cases:
  - name: a ratio past 64 bits counts as 0
    patch: {spec: {limits: [{type: Container, min: {cpu: 100m}, max: {cpu: 2}, maxLimitRequestRatio: {cpu: 1000E}}]}}
  - name: a max past 64 bits counts as 0
    patch: {spec: {limits: [{type: Container, min: {cpu: 100m}, max: {cpu: 1000E}, maxLimitRequestRatio: {cpu: 4}}]}}
    errors: ["spec.limits[0].maxLimitRequestRatio[cpu] Invalid limit-ratio"]
