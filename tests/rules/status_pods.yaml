subresource: status
base:
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    restartPolicy: OnFailure
    containers: [{name: app, image: web, resources: {requests: {cpu: "1"}}}]
cases:
  - name: the class is kept, and the addresses are filled in
    patch: {status: {phase: Running, podIP: 10.0.0.1}}
    stored: {status.qosClass: Burstable, status.podIPs: [{ip: 10.0.0.1}]}
  - name: another class
    previous:
    patch: {status: {qosClass: Guaranteed}}
    errors: [status.qosClass Invalid immutable]
  - name: two addresses of one family
    patch: {status: {podIPs: [{ip: 10.0.0.1}, {ip: 10.0.0.2}]}}
    errors: [status.podIPs Invalid pod-address-families]
  - name: the host's addresses disagree
    patch: {status: {hostIP: 10.0.0.1, hostIPs: [{ip: 10.0.0.2}]}}
    errors: ["status.hostIPs[0].ip Invalid pod-host-address"]
  - name: a container that succeeded runs again
    previous: {metadata: {uid: a}, status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 0}}}]}}
    patch: &runs {status: {containerStatuses: [{name: app, state: {running: {}}}]}}
    errors: ["status.containerStatuses[0].state Forbidden container-stays-terminated"]
  - name: a container that failed runs again
    previous: {metadata: {uid: a}, status: {containerStatuses: [{name: app, state: {terminated: {exitCode: 1}}}]}}
    patch: *runs
  - name: a Linux user on Windows
    patch: {spec: {os: {name: windows}}, status: {containerStatuses: [{name: app, user: {linux: {uid: 1, gid: 1}}}]}}
    errors: ["status.containerStatuses[0].user.linux Forbidden container-user-os"]
  - name: a claim that the pod lacks
    patch: {status: {resourceClaimStatuses: [{name: gpu}, {name: gpu}]}}
    errors:
      - status.resourceClaimStatuses[0].name Invalid pod-claim-status
      - status.resourceClaimStatuses[1].name Duplicate status-entry-repeated
      - status.resourceClaimStatuses[1].name Invalid pod-claim-status
  - name: the health of a resource that the container lacks
    gates: {ResourceHealthStatus: true}
    patch: {status: {containerStatuses: [{name: app, allocatedResourcesStatus: [{name: example.com/gpu}]}]}}
    errors: ["status.containerStatuses[0].allocatedResourcesStatus[0].name Invalid resource-health-name"]
  - name: nominated once it is bound
    gates: {ClearingNominatedNodeNameAfterBinding: true}
    patch: {spec: {nodeName: a}, status: {nominatedNodeName: b}}
    errors: [status.nominatedNodeName Forbidden pod-nominated-when-bound]
---
subresource: ephemeralcontainers
base:
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    restartPolicy: OnFailure
    containers: [{name: app, image: web, resources: {requests: {cpu: "1"}}}]
cases:
  - name: one is added, and nothing else changes
    previous:
    patch: {spec: {restartPolicy: Never, ephemeralContainers: [{name: debug, image: busybox}]}}
    stored: {spec.ephemeralContainers.0.name: debug, spec.restartPolicy: OnFailure, metadata.generation: 2}
  - name: one is removed
    previous: {metadata: {uid: a}, spec: {ephemeralContainers: [{name: debug, image: busybox}]}}
    errors: [spec.ephemeralContainers Forbidden ephemeral-container-fixed]
  - name: of a static pod
    previous: &static {metadata: {annotations: {kubernetes.io/config.mirror: a}}, spec: {nodeName: a}}
    patch: *static
    errors: ["[] Forbidden static-pod-fixed"]
---
subresource: resize
base:
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec:
    restartPolicy: OnFailure
    containers: [{name: app, image: web, resources: {requests: {cpu: "1"}}}]
previous:
cases:
  - name: more cpu
    patch: {spec: {containers: [{name: app, image: other, resources: {requests: {cpu: "2"}}}]}}
    stored: {spec.containers.0.resources.requests.cpu: "2", spec.containers.0.image: web}
  - name: no more requests
    patch: {spec: {containers: [{name: app, image: web}]}}
    errors: [spec Invalid resize-changes-class, "spec.containers[0].resources.requests Forbidden resize-removes-resource"]
  - name: more disk
    patch: {spec: {containers: [{name: app, image: web, resources: {requests: {cpu: "1", ephemeral-storage: 1Gi}}}]}}
    errors: [spec Forbidden resize-not-supported]
