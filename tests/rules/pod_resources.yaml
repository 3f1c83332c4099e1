base:
  apiVersion: v1
  kind: Pod
  metadata: {name: rule-case, labels: {app: web}}
  spec: {containers: [{name: app, image: 'app:1'}]}
cases:
  - name: requests follow limits
    patch: {spec: {containers: [{name: app, image: 'app:1', resources: {limits: {cpu: '0.0001', memory: 1Gi}}}]}}
    warnings: []
    stored: {spec.containers.0.resources.requests: {cpu: 1m, memory: 1Gi}, status.qosClass: Guaranteed}
  - name: class named by the client
    patch: {status: {qosClass: Guaranteed, phase: Running}}
    warnings: []
    stored: {status: {phase: Pending, qosClass: Guaranteed}}
  - name: amount past the last suffix
    patch: {spec: {containers: [{name: app, image: 'app:1', resources: {limits: {cpu: 1000E}, requests: {cpu: 2}}}]}}
    warnings: [advice-quantity-lost]
    stored: {spec.containers.0.resources.limits: {cpu: 1000E}}
  - name: burstable
    patch:
      spec: {containers: [{name: app, image: 'app:1', resources: {limits: {cpu: 1, memory: 1Gi}, requests: {cpu: 0}}}]}
    warnings: []
    stored: {status.qosClass: Burstable}
  - name: zero is best effort
    patch: {spec: {containers: [{name: app, image: 'app:1', resources: {limits: {cpu: 0}}}]}}
    warnings: []
    stored: {status.qosClass: BestEffort}
  - name: names
    patch:
      spec:
        containers:
          - name: app
            image: app:1
            resources: {limits: {gpu: 1, pods: 1, requests.a.b/c: 1, kubernetes.io/a: 0.5, a.b/c: 0.5, a b: 1}}
    errors:
      - spec.containers[0].resources.limits[a b] Invalid qualified-name
      - spec.containers[0].resources.limits[a.b/c] Invalid resource-whole-number
      - spec.containers[0].resources.limits[gpu] Invalid resource-name
      - spec.containers[0].resources.limits[pods] Invalid resource-name
      - spec.containers[0].resources.limits[requests.a.b/c] Invalid resource-name
      - spec.containers[0].resources.requests[a b] Invalid qualified-name
      - spec.containers[0].resources.requests[a.b/c] Invalid resource-whole-number
      - spec.containers[0].resources.requests[gpu] Invalid resource-name
      - spec.containers[0].resources.requests[pods] Invalid resource-name
      - spec.containers[0].resources.requests[requests.a.b/c] Invalid resource-name
  - name: request over limit
    patch: {spec: {containers: [{name: app, image: 'app:1', resources: {limits: {cpu: 1}, requests: {cpu: 2}}}]}}
    errors: ['spec.containers[0].resources.requests Invalid request-over-limit']
  - name: extended resources
    patch:
      spec: {containers: [{name: app, image: 'app:1', resources: {limits: {a.b/c: 2}, requests: {a.b/c: 1, a.b/d: 1}}}]}
    errors: ['spec.containers[0].resources.limits Required resource-needs-limit', 'spec.containers[0].resources.requests Invalid request-not-limit']
  - name: vast extended resources
    patch:
      spec:
        containers:
          - name: app
            image: app:1
            resources:
              limits:
                a.b/c: 1Ei
                a.b/d: 1E
                a.b/e: 8Ei
                a.b/f: '123456789012345678'
                a.b/g: 10P
                a.b/h: 1e30
                a.b/i: 9999T
                a.b/j: 99999T
                a.b/k: 16Pi
                a.b/l: '99999999999999999999'
                a.b/m: 12345678G
                a.b/n: 12345678901M
                a.b/o: 12345678901234k
    errors:
      - spec.containers[0].resources.limits[a.b/c] Invalid resource-whole-number
      - spec.containers[0].resources.limits[a.b/f] Invalid resource-whole-number
      - spec.containers[0].resources.limits[a.b/k] Invalid resource-whole-number
      - spec.containers[0].resources.limits[a.b/l] Invalid resource-whole-number
      - spec.containers[0].resources.limits[a.b/n] Invalid resource-whole-number
      - spec.containers[0].resources.limits[a.b/o] Invalid resource-whole-number
      - spec.containers[0].resources.requests[a.b/c] Invalid resource-whole-number
      - spec.containers[0].resources.requests[a.b/f] Invalid resource-whole-number
      - spec.containers[0].resources.requests[a.b/k] Invalid resource-whole-number
      - spec.containers[0].resources.requests[a.b/l] Invalid resource-whole-number
      - spec.containers[0].resources.requests[a.b/n] Invalid resource-whole-number
      - spec.containers[0].resources.requests[a.b/o] Invalid resource-whole-number
  - name: huge pages
    patch:
      spec:
        containers:
          - {name: app, image: 'app:1', resources: {limits: {hugepages-2Mi: 3Mi, hugepages-x: 1, hugepages-1Gi: 2Gi}}}
    errors:
      - spec.containers[0].resources Forbidden huge-pages-alone
      - spec.containers[0].resources.limits[hugepages-2Mi] Invalid huge-pages-multiple
      - spec.containers[0].resources.limits[hugepages-x] Invalid huge-pages-multiple
      - spec.containers[0].resources.requests[hugepages-2Mi] Invalid huge-pages-multiple
      - spec.containers[0].resources.requests[hugepages-x] Invalid huge-pages-multiple
  - name: fractional bytes
    patch: {spec: {containers: [{name: app, image: 'app:1', resources: {requests: {memory: 100m}}}]}}
    warnings: [fractional-bytes]
  - name: claims
    patch:
      spec:
        resourceClaims: [{name: a, resourceClaimName: a}, {name: a}, {name: B, resourceClaimTemplateName: ''}]
        containers:
          - name: a
            image: a
            resources:
              claims: [{name: a, request: r}, {name: a, request: s}, {name: a}, {name: a, request: R}, {name: c}, {}]
    errors:
      - spec.containers[0].resources.claims[2] Duplicate claim-use-repeated
      - spec.containers[0].resources.claims[3] Duplicate claim-use-repeated
      - spec.containers[0].resources.claims[4] NotFound claim-use-unknown
      - spec.containers[0].resources.claims[5] Required claim-use-name
      - spec.resourceClaims[1] Invalid pod-claim-one-source
      - spec.resourceClaims[1].name Duplicate pod-claim-repeated
      - spec.resourceClaims[2].name Invalid dns-label
      - spec.resourceClaims[2].resourceClaimTemplateName Invalid dns-subdomain
  - name: claims of a static pod
    patch: {metadata: {annotations: {kubernetes.io/config.mirror: a}}, spec: {nodeName: a, resourceClaims: [{}]}}
    errors: ['[] Forbidden static-pod-claims']
  - name: overhead
    patch: {spec: {overhead: {hugepages-2Mi: 2Mi, gpu: -1}}}
    errors: [spec.overhead Forbidden huge-pages-alone, 'spec.overhead.limits[gpu] Invalid range', 'spec.overhead.limits[gpu] Invalid resource-name']
  - name: pod requests follow containers
    patch:
      spec:
        resources: {limits: {cpu: 4, memory: 1Gi}}
        containers: [{name: a, image: a, resources: {requests: {cpu: 500m}}}]
        initContainers:
          - {name: b, image: a, restartPolicy: Always, resources: {requests: {cpu: 1}}}
          - {name: c, image: a, resources: {requests: {cpu: 2}}}
    warnings: []
    stored: {spec.resources.requests: {cpu: '3', memory: 1Gi}, status.qosClass: Burstable}
  - name: pod huge pages follow containers
    patch:
      spec:
        resources: {requests: {cpu: 1}}
        containers: [{name: a, image: a, resources: {limits: {memory: 1Gi, hugepages-2Mi: 4Mi}}}]
    warnings: []
    stored: {spec.resources: {limits: {hugepages-2Mi: 4Mi}, requests: {cpu: '1', hugepages-2Mi: 4Mi, memory: 1Gi}}}
  - name: empty pod resources
    patch: {spec: {resources: {}, containers: [{name: a, image: a, resources: {limits: {cpu: 1}}}]}}
    warnings: []
    stored: {status.qosClass: BestEffort}
  - name: containers over the pod
    patch:
      spec:
        resources: {limits: {cpu: 1, hugepages-2Mi: 2Mi}, requests: {cpu: 1}}
        containers: [{name: a, image: a, resources: {limits: {cpu: 2, hugepages-2Mi: 4Mi}}}]
    errors:
      - spec.resources.containers[0][cpu].limits Invalid limit-over-pod-limit
      - spec.resources.containers[0][hugepages-2Mi].limits Invalid limit-over-pod-limit
      - spec.resources.limits[hugepages-2Mi] Invalid pod-resources-too-small
      - spec.resources.requests[cpu] Invalid pod-resources-too-small
      - spec.resources.requests[hugepages-2Mi] Invalid pod-resources-too-small
  - name: pod resource names
    patch: {spec: {resources: {limits: {ephemeral-storage: 1, gpu: 1, a.b/c: 1}, claims: []}}}
    errors:
      - spec.resources.claims Forbidden pod-resources-claims
      - spec.resources.limits[a.b/c] NotSupported pod-resource-name
      - spec.resources.limits[ephemeral-storage] NotSupported pod-resource-name
      - spec.resources.limits[gpu] Invalid resource-name
  - name: pod resources on Windows
    patch: {spec: {os: {name: windows}, resources: {limits: {gpu: 1}}}}
    errors: [spec.resources Forbidden not-on-windows]
