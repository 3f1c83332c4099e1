# These findings were not recorded from a server: they follow Kubernetes' source and its validation markers.
release: "1.37"
base:
  apiVersion: scheduling.k8s.io/v1beta1
  kind: Workload
  metadata: {name: train}
  spec:
    controllerRef: {apiGroup: batch, kind: Job, name: train}
    podGroupTemplates: [&workers {name: workers, schedulingPolicy: &gang {gang: {minCount: 4}}}]
cases:
  - {name: a gang, patch: {}, warnings: [advice-api-off-by-default]}
  - {name: the alpha version, patch: {apiVersion: scheduling.k8s.io/v1alpha3}}
  - {name: no templates, patch: {spec: {podGroupTemplates: null}}, errors: [spec Invalid scheduling-one-of]}
  - name: bad controller
    patch: {spec: {controllerRef: {apiGroup: Batch, kind: null, name: a/b}}}
    errors: [spec.controllerRef.apiGroup Invalid dns-subdomain, spec.controllerRef.kind Required required, spec.controllerRef.name Invalid path-segment]
  - name: bad templates
    patch:
      spec:
        podGroupTemplates:
          - {name: a.b, schedulingPolicy: {}, disruptionMode: {}}
          - {name: a.b, schedulingPolicy: {gang: {}}}
    errors:
      - spec.podGroupTemplates[0].name Invalid dns-label
      - spec.podGroupTemplates[0].schedulingPolicy Invalid scheduling-one-of
      - spec.podGroupTemplates[0].disruptionMode Invalid scheduling-one-of
      - spec.podGroupTemplates[1] Duplicate template-repeated
      - spec.podGroupTemplates[1].name Invalid dns-label
      - spec.podGroupTemplates[1].schedulingPolicy.gang.minCount Required required
  - name: two priorities
    patch: {spec: {podGroupTemplates: [*workers, {name: driver, schedulingPolicy: *gang, priority: 5}]}}
    errors: [spec Invalid workload-one-priority]
  - name: a gang may grow
    previous: {}
    patch: {spec: {podGroupTemplates: [{name: workers, schedulingPolicy: {gang: {minCount: 8}}}]}}
  - name: a gang stays one
    previous: {}
    patch: {spec: {podGroupTemplates: [{name: workers, schedulingPolicy: {basic: {}}}]}}
    errors:
      - spec.podGroupTemplates[0].schedulingPolicy.basic Invalid immutable
      - spec.podGroupTemplates[0].schedulingPolicy.gang Invalid gang-fixed
  - name: a template is renamed
    previous: {}
    patch: {spec: {podGroupTemplates: [{name: others, schedulingPolicy: *gang}]}}
    errors: [spec.podGroupTemplates Forbidden templates-fixed, "spec.podGroupTemplates[0] Forbidden templates-fixed"]
  - name: composites are dropped without their gate
    patch: &composite
      spec:
        podGroupTemplates: null
        compositePodGroupTemplates:
          - {name: all, schedulingPolicy: {gang: {minGroupCount: 1}}, podGroupTemplates: [*workers]}
    errors: [spec Invalid scheduling-one-of]
  - {name: composites, gates: &on {CompositePodGroup: true}, patch: *composite}
  - name: an empty composite, and a name used at two levels
    gates: *on
    patch:
      spec:
        podGroupTemplates: null
        compositePodGroupTemplates:
          - {name: workers, schedulingPolicy: &basic {basic: {}}, podGroupTemplates: [*workers]}
          - {name: idle, schedulingPolicy: *basic}
    errors:
      - spec.compositePodGroupTemplates[0].podGroupTemplates[0].name Duplicate template-repeated
      - spec.compositePodGroupTemplates[1] Invalid composite-empty
  - name: four levels
    gates: *on
    patch:
      spec:
        podGroupTemplates: null
        compositePodGroupTemplates: &three
          - name: a
            schedulingPolicy: *basic
            compositePodGroupTemplates:
              - name: b
                schedulingPolicy: *basic
                compositePodGroupTemplates: [{name: c, schedulingPolicy: *basic, podGroupTemplates: [*workers]}]
  - name: five levels
    gates: *on
    patch:
      spec:
        podGroupTemplates: null
        compositePodGroupTemplates: [{name: top, schedulingPolicy: *basic, compositePodGroupTemplates: *three}]
    errors: ["spec.compositePodGroupTemplates[0] Invalid templates-too-deep"]
  - {name: as of 1.36, release: "1.36", patch: &old {apiVersion: scheduling.k8s.io/v1alpha2}}
  - name: in 1.36 a gang cannot grow
    release: "1.36"
    previous: *old
    patch: {<<: *old, spec: {podGroupTemplates: [{name: workers, schedulingPolicy: {gang: {minCount: 8}}}]}}
    errors: [spec.podGroupTemplates Invalid immutable]
---
release: "1.35"
base:
  apiVersion: scheduling.k8s.io/v1alpha1
  kind: Workload
  metadata: {name: train}
  spec: {podGroups: [{name: workers, policy: {gang: {minCount: 4}}}]}
cases:
  - {name: the first Workload, patch: {}}
  - {name: no groups, patch: {spec: {podGroups: []}}, errors: [spec.podGroups Required required]}
  - name: bad groups
    patch: {spec: {podGroups: [{name: a, policy: {gang: {}}}, {name: a, policy: {basic: {}, gang: {minCount: 1}}}]}}
    errors:
      - spec.podGroups[0].policy.gang.minCount Invalid range
      - spec.podGroups[1].name Duplicate template-repeated
      - spec.podGroups[1].policy Invalid scheduling-one-of
  - {name: a controller may be added, previous: {}, patch: {spec: {controllerRef: {kind: Job, name: train}}}}
---
release: "1.37"
base:
  apiVersion: scheduling.k8s.io/v1beta1
  kind: PodGroup
  metadata: {name: workers}
  spec: {schedulingPolicy: {gang: {minCount: 4}}}
cases:
  - name: a group's defaults
    patch: {spec: {preemptionPolicy: Never}}
    stored: {spec.disruptionMode: {single: {}}, spec.preemptionPolicy: null}
  - name: with the gate of preemption
    gates: {PodGroupPreemptionPolicy: true}
    patch: {}
    stored: {spec.preemptionPolicy: PreemptLowerPriority}
  - name: bad settings
    gates: {TopologyAwareWorkloadScheduling: true, DRAWorkloadResourceClaims: true}
    patch:
      spec:
        priority: 1000000001
        workloadRef: {workloadName: train}
        schedulingConstraints: {topology: [{key: rack}, {key: zone}]}
        resourceClaims: [{name: gpu}]
    errors:
      - spec.priority Invalid range
      - spec.workloadRef.templateName Required required
      - spec.schedulingConstraints.topology TooMany too-many
      - spec.resourceClaims[0] Invalid scheduling-one-of
  - {name: a group may shrink, previous: {}, patch: {spec: {schedulingPolicy: {gang: {minCount: 2}}}}}
  - {name: a fixed class, previous: {}, patch: {spec: {priorityClassName: high}}, errors: [spec.priorityClassName Invalid immutable]}
  - name: a composite needs its Workload
    patch:
      apiVersion: scheduling.k8s.io/v1alpha3
      kind: CompositePodGroup
      spec: {schedulingPolicy: {gang: {minCount: null, minGroupCount: -1}}}
    errors: [spec.workloadRef Required required, spec.schedulingPolicy.gang.minGroupCount Invalid range]
  - name: a group of 1.36
    release: "1.36"
    gates: {WorkloadAwarePreemption: true}
    patch: {apiVersion: scheduling.k8s.io/v1alpha2}
    stored: {spec.disruptionMode: Pod}
  - name: a bad group of 1.36
    release: "1.36"
    gates: {WorkloadAwarePreemption: true}
    patch: {apiVersion: scheduling.k8s.io/v1alpha2, spec: {disruptionMode: All, podGroupTemplateRef: {}}}
    errors: [spec.disruptionMode NotSupported allowed-values, spec.podGroupTemplateRef Invalid scheduling-one-of]
---
release: "1.37"
base:
  apiVersion: lifecycle.k8s.io/v1alpha1
  kind: EvictionRequest
  metadata: {name: web}
  spec:
    target: {pod: {name: web, uid: 6f1c2a34-1b2c-4d5e-8f90-123456789abc}}
    requester: example.com/drainer
    intent: Eviction
cases:
  - {name: a request, patch: {}, stored: {metadata.generation: 1}}
  - {name: withdrawn, previous: {}, patch: {spec: {intent: Withdrawn}}, stored: {metadata.generation: 2}}
  - name: a bad request
    patch: {spec: {requester: node.k8s.io/drainer, intent: Drain, target: {pod: {name: null, uid: web}}}}
    errors: [spec.requester Invalid eviction-party-name, spec.intent NotSupported allowed-values, spec.target.pod.name Required required, spec.target.pod.uid Invalid uuid]
  - {name: another pod, previous: {}, patch: {spec: {target: {pod: {name: db}}}}, errors: [spec.target Invalid immutable]}
  - name: an eviction of nothing
    patch: {kind: Eviction, spec: {requester: null, intent: null, target: null}}
    errors: [spec.target Invalid eviction-target]
