# Statuses that controllers write, by kind, for changes to start from. $container, $init, $claim and $request stand for
# the object's own first name of each, and $certificate for a certificate in base64.
shared:
  - &start "2024-01-02T03:04:05Z"
  - &end "2024-01-02T04:04:05Z"
  - &ready {type: Ready, status: "True", reason: Done, message: done, lastTransitionTime: *start, observedGeneration: 1}
  - &available {type: Available, status: "True", reason: Done, lastTransitionTime: *start}
  - &counts {observedGeneration: 1, replicas: 3, readyReplicas: 2, availableReplicas: 1, conditions: [*available]}
  - &met {type: SuccessCriteriaMet, status: "True"}
  - &doomed {type: FailureTarget, status: "True"}
  - &ports [{port: 80, protocol: TCP, error: example.com/Busy}]
  - &running {running: {startedAt: *start}}
  - &device {driver: gpu.example.com, pool: node-1, device: gpu-0}
  - &allocation
    devices:
      results: [{<<: *device, request: $request}]
      config: [{source: FromClaim, requests: [$request], opaque: {driver: gpu.example.com, parameters: {a: 1}}}]
    nodeSelector: {nodeSelectorTerms: [{matchFields: [{key: metadata.name, operator: In, values: [node-1]}]}]}
  - &config {configMap: {namespace: a, name: a, uid: a, resourceVersion: "1", kubeletConfigKey: a}}

CertificateSigningRequest:
  - {conditions: [{type: Approved, status: "True", reason: Checked}]}
  - {conditions: [{type: Denied, status: "True"}]}
  - {conditions: [{type: Failed, status: "True"}, {type: Seen, status: Unknown}]}
  - {certificate: $certificate}
CronJob:
  - {active: [{kind: Job, name: a, namespace: a}], lastScheduleTime: *start, lastSuccessfulTime: *end}
CustomResourceDefinition:
  - {acceptedNames: {plural: widgets, kind: Widget, listKind: WidgetList, shortNames: [w]}, storedVersions: [v1]}
DaemonSet:
  - {currentNumberScheduled: 2, desiredNumberScheduled: 2, numberReady: 1, numberAvailable: 1, collisionCount: 1}
Deployment:
  - {<<: *counts, updatedReplicas: 2, unavailableReplicas: 1, collisionCount: 1}
HorizontalPodAutoscaler:
  - {currentReplicas: 2, desiredReplicas: 3, lastScaleTime: *start, observedGeneration: 1}
Ingress:
  - {loadBalancer: {ingress: [{ip: 192.0.2.1, ports: *ports}, {hostname: lb.example.com}]}}
Job:
  - {startTime: *start, active: 2, ready: 1, terminating: 1, failed: 1, succeeded: 1}
  - {startTime: *start, active: 1, uncountedTerminatedPods: {succeeded: [a], failed: [b]}}
  - {startTime: *start, completedIndexes: "0,2-3", failedIndexes: "1,5-6"}
  - {startTime: *start, conditions: [{type: Suspended, status: "True"}]}
  - {startTime: *end, conditions: [{type: Suspended, status: "False"}]}
  - {startTime: *start, conditions: [*met]}
  - {startTime: *start, conditions: [*doomed]}
  - {startTime: *start, completionTime: *end, active: 0, ready: 0, conditions: [*met, {type: Complete, status: "True"}]}
  - {startTime: *start, active: 0, ready: 0, terminating: 0, conditions: [*doomed, {type: Failed, status: "True"}]}
Namespace:
  - {phase: Active, conditions: [*available]}
  - {phase: Terminating}
Node:
  - capacity: {cpu: "4", memory: 8Gi, pods: "110", example.com/gpu: "1"}
    allocatable: {cpu: 3500m, memory: 7Gi, pods: "110"}
    addresses: [{type: InternalIP, address: 10.0.0.1}, {type: Hostname, address: a}]
    conditions: [*available]
    nodeInfo: {kubeletVersion: v1.34.0}
  - {config: {assigned: *config, active: *config}}
PersistentVolume:
  - {phase: Bound, lastPhaseTransitionTime: *start}
  - {phase: Released, reason: Done}
PersistentVolumeClaim:
  - phase: Bound
    accessModes: [ReadWriteOnce]
    capacity: {storage: 1Gi}
    allocatedResources: {storage: 2Gi}
    allocatedResourceStatuses: {storage: NodeResizePending}
  - {currentVolumeAttributesClassName: a, modifyVolumeStatus: {targetVolumeAttributesClassName: b, status: Pending}}
Pod:
  - {phase: Pending, nominatedNodeName: node-1, observedGeneration: 1, conditions: [*ready, {type: example.com/a, status: "False"}]}
  - {podIP: 10.0.0.1, podIPs: [{ip: 10.0.0.1}, {ip: "fd00::1"}], hostIP: 10.1.0.1, hostIPs: [{ip: 10.1.0.1}, {ip: "fd01::1"}]}
  - phase: Running
    initContainerStatuses: [{name: $init, state: *running}]
    ephemeralContainerStatuses: [{name: debug, state: *running}]
    containerStatuses:
      - name: $container
        state: *running
        resources: {requests: {cpu: 100m}}
        user: {linux: {uid: 1, gid: 1, supplementalGroups: [1]}}
        allocatedResourcesStatus: [{name: cpu, resources: [{resourceID: a, health: Healthy}]}]
  - initContainerStatuses: [{name: $init, state: {terminated: {exitCode: 0}}}]
    ephemeralContainerStatuses: [{name: debug, state: {terminated: {exitCode: 1}}}]
    containerStatuses: [{name: $container, state: {terminated: {exitCode: 0}}}]
  - initContainerStatuses: [{name: $init, state: {terminated: {exitCode: 1}}}]
    containerStatuses: [{name: other, state: *running}, {name: $container, state: {terminated: {exitCode: 42}}}]
  - {resourceClaimStatuses: [{name: $claim, resourceClaimName: made}]}
  - extendedResourceClaimStatus:
      resourceClaimName: made
      requestMappings: [{containerName: $container, resourceName: example.com/gpu, requestName: a}]
PodDisruptionBudget:
  - {disruptionsAllowed: 1, currentHealthy: 3, desiredHealthy: 2, expectedPods: 3, disruptedPods: {a: *start}, conditions: [*ready]}
ReplicaSet:
  - {<<: *counts, fullyLabeledReplicas: 3}
ReplicationController:
  - {<<: *counts, fullyLabeledReplicas: 3}
ResourceClaim:
  - {allocation: *allocation}
  - {allocation: *allocation, reservedFor: [{resource: pods, name: a, uid: a}]}
  - allocation: *allocation
    devices:
      - <<: *device
        conditions: [*ready]
        data: {a: 1}
        networkData: {interfaceName: eth0, ips: [192.0.2.5/24, "2001:db8::5/64"], hardwareAddress: "ea:9f:cb:40:b1:7b"}
ResourceQuota:
  - {hard: {cpu: "2", pods: "10", count/jobs.batch: "1"}, used: {cpu: 500m, pods: "1"}}
Service:
  - {loadBalancer: {ingress: [{ip: 192.0.2.1, ipMode: Proxy, ports: *ports}, {hostname: lb.example.com}]}}
  - {loadBalancer: {ingress: [{ip: 192.0.2.1}]}, conditions: [*ready]}
StatefulSet:
  - {<<: *counts, currentReplicas: 1, updatedReplicas: 2, currentRevision: a, collisionCount: 1}
VolumeAttachment:
  - {attached: true, attachmentMetadata: {devicePath: /dev/a}, attachError: {time: *start, message: busy, errorCode: 8}}
