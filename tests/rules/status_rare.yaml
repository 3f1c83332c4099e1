subresource: status
base:
  apiVersion: resource.k8s.io/v1
  kind: ResourceClaim
  metadata: {name: gpu}
  spec: {devices: {requests: [{name: gpu, firstAvailable: [{name: big, deviceClassName: gpu.example.com}]}]}}
  status: {allocation: {devices: {results: [&result {request: gpu/big, driver: gpu.example.com, pool: a, device: gpu-0}]}}}
previous: {status: null}
cases:
  - name: an alternative is allocated, with a class's configuration
    patch: {status: {allocation: {devices: {config: [{source: FromClass, requests: [gpu], opaque: &opaque {driver: gpu.example.com, parameters: {}}}]}}}}
  - name: a configuration from nowhere, for no request
    patch: {status: {allocation: {devices: {config: [{source: FromNode, requests: [gpu/small], opaque: *opaque}]}}}}
    errors:
      - status.allocation.devices.config[0].source NotSupported allowed-values
      - status.allocation.devices.config[0].requests[0] Invalid device-request-reference
  - name: a device's data are a list
    patch: {status: {devices: [{driver: gpu.example.com, pool: a, device: gpu-0, data: [1]}]}}
    errors: ["status.devices[0].data Invalid device-parameters"]
  - name: another device in its place
    previous: {metadata: {uid: a}}
    patch: {status: {allocation: {devices: {results: [{<<: *result, device: gpu-1}]}}}}
    errors: [status.allocation Invalid immutable]
---
subresource: status
base:
  apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: PriorityLevelConfiguration
  metadata: {name: quick}
  spec: {type: Limited, limited: {limitResponse: {type: Reject}}}
previous: {}
cases:
  - name: a condition, and a label that is dropped
    patch: {metadata: {labels: {a: b}}, status: {conditions: [{type: Ready}]}}
    stored: {metadata.labels: null, status.conditions.0.type: Ready}
  - name: a condition twice, and one with no type
    patch: {status: {conditions: [{type: Ready}, {type: Ready}, {status: "True"}]}}
    errors: ["status.conditions[1].type Duplicate condition-repeated", "status.conditions[2].type Required required"]
---
# The rest are of later releases than the live server's, and model-labelled.
release: "1.37"
subresource: status
base:
  apiVersion: lifecycle.k8s.io/v1alpha1
  kind: Eviction
  metadata: {name: web}
  spec: {target: {pod: {name: web, uid: 6f1c2a34-1b2c-4d5e-8f90-123456789abc}}}
  status:
    observedGeneration: 2
    requesters: [{name: example.com/drainer, intent: Eviction}]
    targetResponders: [&target {name: example.com/mover, priority: 10, state: Active}]
    responders: [{name: example.com/mover, startTime: "2024-01-02T03:00:00Z"}]
cases:
  - {name: an eviction under way}
  - name: an unknown intent, and a priority that is too high
    patch: {status: {requesters: [{name: example.com/drainer, intent: Drain}], targetResponders: [{<<: *target, priority: 100001}]}}
    errors: ["status.requesters[0].intent NotSupported allowed-values", "status.targetResponders[0].priority Invalid range"]
  - name: a responder starts again
    previous: {metadata: {uid: a}}
    patch: {status: {responders: [{name: example.com/mover, startTime: "2024-01-02T04:00:00Z"}]}}
    errors: ["status.responders[0].startTime Invalid immutable"]
---
release: "1.37"
gates: {AllAlpha: true, AllBeta: true}
subresource: status
base:
  apiVersion: scheduling.k8s.io/v1beta1
  kind: PodGroup
  metadata: {name: workers}
  spec: {schedulingPolicy: {basic: {}}, resourceClaims: [{name: gpu, resourceClaimTemplateName: gpu}]}
cases:
  - {name: a group's claim is made, patch: {status: {resourceClaimStatuses: [{name: gpu, resourceClaimName: gpu-a}]}}}
  - name: a claim that the group does not have
    patch: {status: {resourceClaimStatuses: [{name: disk}]}}
    errors: ["status.resourceClaimStatuses[0].name Invalid pod-claim-status"]
---
release: "1.37"
gates: {AllAlpha: true, AllBeta: true}
subresource: status
base:
  apiVersion: resource.k8s.io/v1alpha3
  kind: ResourcePoolStatusRequest
  metadata: {name: gpus}
  spec: {driver: gpu.example.com}
  status: {poolCount: 1, pools: [&pool {driver: gpu.example.com, poolName: a, generation: 1, resourceSliceCount: 1, totalDevices: 2}]}
cases:
  - {name: an answer about one pool, previous: {status: null}}
  - name: a pool with no slices
    previous: {status: null}
    patch: {status: {pools: [{<<: *pool, resourceSliceCount: 0}]}}
    errors: ["status.pools[0].resourceSliceCount Invalid range"]
  - {name: a second answer, previous: {metadata: {uid: a}}, patch: {status: {poolCount: 2}}, errors: [status Invalid immutable]}
