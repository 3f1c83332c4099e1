base: {apiVersion: v1, kind: LimitRange, metadata: {name: limits}}
cases:
  - name: defaults from the bounds
    patch: {spec: {limits: [{type: Container, max: {cpu: 2}, min: {memory: 1Mi}}]}}
    warnings: []
    stored: {spec.limits.0.default: {cpu: "2"}, spec.limits.0.defaultRequest: {cpu: "2", memory: 1Mi}}
  - name: types
    patch: {spec: {limits: [{}, {type: Node}, {type: example.com/a}, {type: example.com/a}]}}
    errors: ['spec.limits[0].type Invalid qualified-name', 'spec.limits[1].type Invalid limit-type', 'spec.limits[3].type Duplicate limit-type-repeated']
  - name: resource names
    patch: {spec: {limits: [{type: Pod, max: {storage: 1}}, {type: example.com/a, max: {storage: 1, gpu: 1}}]}}
    errors: ['spec.limits[0].max[storage] Invalid resource-name', 'spec.limits[1].max[gpu] Invalid resource-name']
  - name: min above max
    patch: {spec: {limits: [{type: Container, max: {cpu: 1}, min: {cpu: 2}}]}}
    errors:
      - spec.limits[0].defaultRequest[cpu] Invalid limit-order
      - spec.limits[0].default[cpu] Invalid limit-order
      - spec.limits[0].min[cpu] Invalid limit-order
  - name: request above limit
    patch: {spec: {limits: [{type: Container, default: {cpu: 1}, defaultRequest: {cpu: 2}}]}}
    errors: ['spec.limits[0].defaultRequest[cpu] Invalid limit-order']
  - name: min past the last suffix
    patch: {spec: {limits: [{type: Pod, min: {cpu: 1000E}, max: {cpu: 2}}]}}
    errors: ['spec.limits[0].min[cpu] Invalid limit-order']
  - name: pod defaults
    patch: {spec: {limits: [{type: Pod, default: {gpu: 1}, defaultRequest: {cpu: 2}}]}}
    errors: ['spec.limits[0].default Forbidden limit-pod-default', 'spec.limits[0].defaultRequest Forbidden limit-pod-default']
  - name: claim without storage
    patch: {spec: {limits: [{type: PersistentVolumeClaim}]}}
    errors: ['spec.limits[0].limits Required limit-storage']
  - name: ratios
    patch:
      spec: {limits: [{type: Pod, min: {cpu: 1}, max: {cpu: 2}, maxLimitRequestRatio: {cpu: 2001m, memory: 999m}}]}
    errors: ['spec.limits[0].maxLimitRequestRatio[cpu] Invalid limit-ratio', 'spec.limits[0].maxLimitRequestRatio[memory] Invalid limit-ratio']
  - name: ratio over no minimum
    patch: {spec: {limits: [{type: Pod, min: {cpu: 0}, max: {cpu: 2}, maxLimitRequestRatio: {cpu: 9}}]}}
    warnings: []
  - name: overcommitted device
    patch: {spec: {limits: [{type: Container, default: {example.com/gpu: 2}, defaultRequest: {example.com/gpu: 1}}]}}
    errors: ['spec.limits[0].defaultRequest[example.com/gpu] Invalid limit-overcommit']
---
base: {apiVersion: v1, kind: LimitRange}
cases:
  - name: no name
    patch: {metadata: {}}
    warnings: []
---
base: {apiVersion: v1, kind: ResourceQuota, metadata: {name: quota}}
cases:
  - name: amounts
    patch: {spec: {hard: {storage: 1, pods: 500m, cpu: -1, count/jobs.batch: 1}}}
    errors: ['spec.hard[cpu] Invalid range', 'spec.hard[pods] Invalid resource-whole-number', 'spec.hard[storage] Invalid resource-name']
  - name: unknown scope
    patch: {spec: {scopes: [Urgent]}}
    errors: [spec.scopes Invalid quota-scope]
  - name: opposite scopes
    patch: {spec: {scopes: [Terminating, NotTerminating]}}
    errors: [spec.scopes Invalid quota-scopes-conflict]
  - name: best effort has no cpu
    patch: {spec: {scopes: [BestEffort], hard: {cpu: 1}}}
    errors: [spec.scopes Invalid quota-scope-resource]
  - name: priority of huge pages
    patch: {spec: {scopes: [PriorityClass], hard: {hugepages-2Mi: 1}}}
    errors: [spec.scopes Invalid quota-scope-resource]
  - name: priority of ephemeral storage
    patch: {spec: {scopes: [PriorityClass], hard: {requests.ephemeral-storage: 1}}}
    errors: [spec.scopes Invalid quota-scope-resource]
  - name: priority of devices
    patch: {spec: {scopes: [PriorityClass], hard: {requests.example.com/gpu: 1, pods: 1}}}
    warnings: []
  - name: class of claims
    patch: {spec: {scopes: [VolumeAttributesClass], hard: {requests.storage: 1, persistentvolumeclaims: 1}}}
    warnings: []
  - name: class of claims before its release
    release: "1.32"
    patch: {spec: {scopes: [VolumeAttributesClass]}}
    errors: [spec.scopes Invalid quota-scope]
  - name: selector
    patch:
      spec:
        hard: {secrets: 1}
        scopeSelector: {matchExpressions: [{scopeName: Terminating, operator: In}, {operator: Exists, values: [a]}]}
    errors:
      - spec.scopeSelector.matchExpressions Invalid quota-scope-resource
      - spec.scopeSelector.matchExpressions.operator Invalid quota-scope-operator
      - spec.scopeSelector.matchExpressions.scopeName Invalid quota-scope
      - spec.scopeSelector.matchExpressions.values Invalid quota-scope-values
      - spec.scopeSelector.matchExpressions.values Required required
  - name: cpu above its limit
    patch: {spec: {hard: {cpu: 2, limits.cpu: 1}}}
    warnings: []
  - name: cpu above its limit in a later release
    release: "1.35"
    patch: {spec: {hard: {cpu: 2, limits.cpu: 1}}}
    warnings: [quota-request-above-limit]
  - name: request decides
    release: "1.35"
    patch: {spec: {hard: {cpu: 2, requests.cpu: 1, limits.cpu: 1}}}
    warnings: []
  - name: scopes reordered
    previous: {spec: {scopes: [BestEffort, Terminating]}}
    patch: {spec: {scopes: [Terminating, BestEffort]}}
    warnings: []
  - name: scope added
    previous: {}
    patch: {spec: {scopes: [Terminating]}}
    errors: [spec.scopes Invalid immutable]
