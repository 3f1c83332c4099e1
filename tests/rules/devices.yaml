base:
  apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata: {name: gpus}
  spec:
    driver: gpu.example.com
    nodeName: node-1
    pool: {name: node-1, generation: 1, resourceSliceCount: 1}
gates: {AllAlpha: true, AllBeta: true}
cases:
  - name: a request policy on a device that is not shared
    patch: {spec: {devices: [{name: a, capacity: {memory: {value: 8, requestPolicy: {default: 1}}}}]}}
    errors: ['spec.devices[0].capacity[memory].requestPolicy Forbidden device-policy-unshared']
  - name: valid values
    patch:
      spec:
        devices:
          - name: a
            allowMultipleAllocations: true
            capacity:
              good: {value: 8, requestPolicy: {default: 1, validValues: [1, 2]}}
              falling: {value: 8, requestPolicy: {default: 1, validValues: [2, 1]}}
              repeated: {value: 8, requestPolicy: {default: 1, validValues: [1, 1]}}
              unlisted: {value: 8, requestPolicy: {default: 3, validValues: [1, 2]}}
              vast: {value: 8, requestPolicy: {default: 1, validValues: [1, 9]}}
    errors:
      - spec.devices[0].capacity[falling].requestPolicy.validValues[1] Invalid device-policy-order
      - spec.devices[0].capacity[repeated].requestPolicy.validValues[1] Duplicate device-policy-repeat
      - spec.devices[0].capacity[unlisted].requestPolicy.validValues Invalid device-policy-default
      - spec.devices[0].capacity[vast].requestPolicy.validValues[1] Invalid device-policy-bound
  - name: valid ranges
    patch:
      spec:
        devices:
          - name: a
            allowMultipleAllocations: true
            capacity:
              good: {value: 8, requestPolicy: {default: 1, validRange: {min: 1, max: 7, step: 2}}}
              between: {value: 8, requestPolicy: {default: 2, validRange: {min: 1, max: 6, step: 2}}}
              crossed: {value: 8, requestPolicy: {default: 4, validRange: {min: 4, max: 2}}}
              both: {value: 8, requestPolicy: {default: 1, validValues: [1], validRange: {min: 1}}}
    errors:
      - spec.devices[0].capacity[between].requestPolicy.validRange.step Invalid device-policy-step
      - spec.devices[0].capacity[both].requestPolicy Forbidden device-policy-form
      - spec.devices[0].capacity[crossed].requestPolicy.validRange.max Invalid device-policy-bound
  - name: counters
    patch:
      spec:
        sharedCounters: [{name: card, counters: {memory: {value: 8}, Not_a_label: {value: 1}}}]
        devices:
          - {name: a, consumesCounters: [{counterSet: card, counters: {memory: {value: 4}}}]}
          - {name: b, consumesCounters: [{counterSet: other, counters: {memory: {value: 4}}}]}
          - {name: c, consumesCounters: [{counterSet: card, counters: {cores: {value: 4}}}]}
          - {name: d, consumesCounters: [{counterSet: card, counters: {}}]}
    errors:
      - spec.devices[1].consumesCounters[0].counterSet Invalid device-counter-reference
      - spec.devices[2].consumesCounters[0].counters Invalid device-counter-reference
      - spec.devices[3].consumesCounters[0].counters Required required
      - spec.sharedCounters[0].counters[Not_a_label] Invalid dns-label
  - name: a device chooses nodes in a slice that does
    patch: {spec: {devices: [{name: a, allNodes: true}]}}
    errors: ['spec.devices[0] Invalid device-nodes']
  - name: binding conditions
    patch:
      spec:
        devices:
          - {name: a, bindingConditions: [Attached], bindingFailureConditions: [Failed]}
          - {name: b, bindingConditions: [Attached]}
          - {name: c, bindingConditions: [Attached], bindingFailureConditions: [Attached]}
    errors: ['spec.devices[1].bindingFailureConditions Invalid device-binding-conditions', 'spec.devices[2].bindingFailureConditions[0] Invalid device-binding-conditions']
  - name: v1beta1 has a device's fields under basic
    patch:
      apiVersion: resource.k8s.io/v1beta1
      spec: {devices: [{name: a, basic: {attributes: {model: {string: x, int: 1}}}}, {name: b}]}
    errors: ['spec.devices[0].attributes[model] Invalid device-attribute-value']
---
base:
  apiVersion: resource.k8s.io/v1beta1
  kind: ResourceClaim
  metadata: {name: gpu}
  spec: {devices: {requests: [{name: gpu, deviceClassName: gpu.example.com}]}}
gates: {AllAlpha: true, AllBeta: true}
cases:
  - name: a flat request gets its defaults
    stored: {spec.devices.requests.0: {name: gpu, deviceClassName: gpu.example.com, allocationMode: ExactCount, count: 1}}
  - name: a flat request is blamed as a nested one
    patch: {spec: {devices: {requests: [{name: gpu, deviceClassName: gpu.example.com, count: -1}]}}}
    errors: ['spec.devices.requests[0].exactly.count Invalid range']
  - name: constraints on alternatives
    patch:
      spec:
        devices:
          requests: [{name: gpu, firstAvailable: [{name: large, deviceClassName: gpu.example.com}]}]
          constraints:
            - {requests: [gpu/large], matchAttribute: example.com/numa}
            - {requests: [gpu/small], distinctAttribute: example.com/numa}
            - {requests: [gpu]}
    errors: ['spec.devices.constraints[1].requests[0] Invalid device-request-reference', 'spec.devices.constraints[2] Required device-constraint-form']
---
# Later releases. These outcomes are model-labelled, with no server to ask.
base:
  apiVersion: resource.k8s.io/v1
  kind: ResourceSlice
  metadata: {name: gpus}
  spec:
    driver: gpu.example.com
    nodeName: node-1
    pool: {name: node-1, generation: 1, resourceSliceCount: 1}
release: '1.37'
gates: {AllAlpha: true, AllBeta: true}
cases:
  - name: counters and devices in one slice
    patch: {spec: {sharedCounters: [{name: card, counters: {memory: {value: 8}}}], devices: [{name: a}]}}
    errors: [spec Invalid device-counters-apart]
  - name: a driver in upper case
    patch: {spec: {driver: GPU.example.com}}
    warnings: [device-driver-case]
  - name: a node's resources
    patch:
      spec:
        devices:
          - name: a
            capacity: {cores: {value: 8}}
            nodeAllocatableResources:
              cpu: {mapping: {capacityKey: cores, capacityMultiplier: 2}}
              memory: {overhead: {perPod: 1Mi}}
          - name: b
            nodeAllocatableResources:
              cpu: {mapping: {capacityKey: cores, capacityMultiplier: 0}}
              memory: {}
              pods: {mapping: {deviceMultiplier: 1}}
              hugepages-2Mi: {overhead: {}}
    errors:
      - spec.devices[1].nodeAllocatableResources[cpu].mapping.capacityKey NotFound device-node-resource
      - spec.devices[1].nodeAllocatableResources[cpu].mapping.capacityMultiplier Invalid device-node-resource
      - spec.devices[1].nodeAllocatableResources[memory] Required device-node-resource
      - spec.devices[1].nodeAllocatableResources[pods] Invalid device-node-resource
      - spec.devices[1].nodeAllocatableResources[hugepages-2Mi].overhead Invalid device-node-resource
  - name: each partition has a type
    patch:
      spec:
        partitionTypeAttribute: gpu.example.com/profile
        devices:
          - {name: a, attributes: {profile: {string: half}}, consumesCounters: &half [{counterSet: card, counters: {memory: {value: 4}}}]}
          - {name: b, attributes: {profile: {int: 2}}, consumesCounters: *half}
          - {name: c, consumesCounters: *half}
          - {name: whole}
    errors:
      - spec.devices[1].attributes[gpu.example.com/profile] Invalid device-partition-type
      - spec.devices[2].attributes[gpu.example.com/profile] Required device-partition-type
  - name: a type with no partitions
    patch: {spec: {partitionTypeAttribute: gpu.example.com/profile}}
    errors: [spec.partitionTypeAttribute Invalid device-partition-type]
  - name: skipping only the preparation
    patch: {spec: {skipNodeOperations: [NodePrepareResources]}}
    errors: [spec.skipNodeOperations Invalid device-skipped-operations]
  - name: a range with fractions
    patch:
      spec:
        devices:
          - name: a
            allowMultipleAllocations: true
            capacity:
              good: {value: 8, requestPolicy: {default: 500m, validRange: {min: 250m, step: 250m}}}
              fine: {value: 8, requestPolicy: {default: 1, validRange: {min: 1500u}}}
    errors: ['spec.devices[0].capacity[fine].requestPolicy.validRange.min Invalid device-policy-precision']
---
# As above, model-labelled.
base:
  apiVersion: resource.k8s.io/v1alpha3
  kind: ResourcePoolStatusRequest
  metadata: {name: gpus}
  spec: {driver: gpu.example.com}
release: '1.37'
gates: {AllAlpha: true, AllBeta: true}
cases:
  - {name: a question about all pools}
  - {name: an empty pool and too many, patch: {spec: {poolName: '', limit: 1001}}, errors: [spec.poolName Invalid device-pool-name, spec.limit Invalid range]}
  - {name: a question cannot change, previous: {}, patch: {spec: {poolName: a}}, errors: [spec Invalid immutable]}
