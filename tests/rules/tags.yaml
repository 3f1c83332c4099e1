# Declarative validation. These follow the tags of k8s.io/api; only those of 1.37 have their like among recorded cases.
release: "1.37"
gates: {AllAlpha: true, AllBeta: true}
base:
  apiVersion: scheduling.k8s.io/v1beta1
  kind: PodGroup
  metadata: {name: web}
  spec: {schedulingPolicy: {gang: {minCount: 2}}}
cases:
  - name: a parent needs a workload
    patch: {spec: {parentCompositePodGroupName: parent}}
    errors: [spec.workloadRef Required required]
  - name: the highest priority
    patch: {spec: {priority: 2000000000}}
    errors: [spec.priority Invalid range]
  - name: any priority in 1.38
    release: "1.38"
    patch: {spec: {priority: 2000000000}}
---
release: "1.38"
gates: {WorkloadWithDeployment: true, SecurityProfileOCI: true, PerPodPIDLimit: true, NetworkIsolatedPods: true}
base:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    selector: {matchLabels: {app: web}}
    strategy: {type: Recreate}
    scheduling: {schedulingPolicy: {gang: {minCount: 1}}}
    template:
      metadata: {labels: {app: web}}
      spec: {containers: [{name: web, image: web}]}
cases:
  - name: a gang
    stored: {spec.scheduling.schedulingPolicy.gang.minCount: 1}
  - name: unknown to 1.37
    release: "1.37"
    gates: {}
    errors: [spec.scheduling UnknownField unknown-field]
  - name: dropped with its gate off
    gates: {}
    stored: {spec.scheduling: null}
  - name: two members of a union
    patch: {spec: {scheduling: {schedulingPolicy: {basic: {}}}}}
    errors: [spec.scheduling.schedulingPolicy Invalid one-of-fields]
  - name: below a minimum
    patch: {spec: {scheduling: {schedulingPolicy: {gang: {minCount: 0}}}}}
    errors: [spec.scheduling.schedulingPolicy.gang.minCount Invalid range]
  - name: a repeated key
    patch: {spec: {scheduling: {resourceClaims: [{name: a, resourceClaimName: b}, {name: a, resourceClaimName: c}]}}}
    errors: ["spec.scheduling.resourceClaims[1] Duplicate item-repeated"]
  - name: the items of too long a list are not tested
    patch: {spec: {scheduling: {schedulingConstraints: {topology: [{key: "-"}, {}]}}}}
    errors: [spec.scheduling.schedulingConstraints.topology TooMany too-many]
  - name: required, and of a format
    patch: {spec: {scheduling: {resourceClaims: [{resourceClaimName: B}]}}}
    errors: ["spec.scheduling.resourceClaims[0].name Required required", "spec.scheduling.resourceClaims[0].resourceClaimName Invalid dns-subdomain"]
  - name: added by an update
    previous: {spec: {scheduling: null}}
    errors: [spec.scheduling Invalid immutable]
  - name: removed by an update
    previous: {}
    patch: {spec: {scheduling: null}}
    errors: [spec.scheduling Invalid immutable]
  - name: what may not change is not tested further
    previous: {}
    patch: {spec: {scheduling: {disruptionMode: {}}}}
    errors: [spec.scheduling.disruptionMode Invalid immutable]
  - name: a gang grows
    previous: {}
    patch: {spec: {replicas: 3, scheduling: {schedulingPolicy: {gang: {minCount: 3}}}}}
  - name: not of an enum
    patch: {spec: {template: {spec: {podNetwork: None}}}}
    errors: [spec.template.spec.podNetwork NotSupported allowed-values]
  - name: a profile from a registry
    patch: {spec: {template: {spec: {securityContext: {seccompProfile: {type: OCI, oci: {ref: example.com/p}}}}}}}
  - name: the member that a type calls for
    patch: {spec: {template: {spec: {securityContext: {seccompProfile: {type: OCI}}}}}}
    errors: [spec.template.spec.securityContext.seccompProfile.oci Invalid field-of-choice]
  - name: a limit on processes
    patch: {spec: {template: {spec: {resources: {limits: {pids: 1024}}}}}}
  - name: too few processes
    patch: {spec: {template: {spec: {resources: {limits: {pids: 100}}}}}}
    errors: ["spec.template.spec.resources.limits[pids] Invalid range"]
---
release: "1.38"
base:
  apiVersion: resource.k8s.io/v1
  kind: DeviceTaintRule
  metadata: {name: drain}
  spec: {deviceSelector: {all: true}, taint: {key: broken, effect: NoSchedule}}
cases:
  - name: all devices
  - name: all devices of one driver
    patch: {spec: {deviceSelector: {driver: gpu.example.com}}}
    errors: [spec.deviceSelector.driver Forbidden dependent-field]
  - name: not all
    patch: {spec: {deviceSelector: {all: false}}}
    errors: [spec.deviceSelector.all Invalid allowed-values]
---
base:
  apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: PriorityLevelConfiguration
  metadata: {name: batch}
  spec: {limited: {limitResponse: {type: Reject}}}
cases:
  - {name: no type in 1.35, release: "1.35", errors: [spec.type NotSupported allowed-values]}
  - {name: an alpha tag refuses nothing, release: "1.36", errors: [spec.type Required required]}
  - {name: a beta tag does, release: "1.37", errors: [spec.type Required required, spec.limited Forbidden field-of-choice]}
  - name: unless its gate is off
    release: "1.37"
    gates: {DeclarativeValidationBeta: false}
    errors: [spec.type Required required]
---
base: {apiVersion: v1, kind: ConfigMap, metadata: {name: web, ownerReferences: [{apiVersion: v1, kind: Pod, name: web}]}}
cases:
  - {name: an owner in 1.36, release: "1.36", errors: [metadata.ownerReferences.uid Invalid owner-incomplete]}
  - {name: an owner in 1.38, release: "1.38", errors: ["metadata.ownerReferences[0].uid Required owner-incomplete"]}
