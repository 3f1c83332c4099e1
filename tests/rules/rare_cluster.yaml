# Rules that few objects meet.
base: {metadata: {name: a}}
cases:
  - name: a revision to roll back to that is no number
    patch:
      apiVersion: apps/v1
      kind: Deployment
      metadata: {annotations: {deprecated.deployment.rollback.to: last}}
      spec:
        selector: {matchLabels: {a: b}}
        template: {metadata: {labels: {a: b}}, spec: {containers: [{name: app, image: a}]}}
    errors:
      - metadata.annotations[deprecated.deployment.rollback.to] TypeMismatch annotation-number
  - name: a local API with TLS
    patch: &api
      apiVersion: apiregistration.k8s.io/v1
      kind: APIService
      metadata: {name: v1.example.com}
      spec: {group: example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, insecureSkipTLSVerify: true}
    errors:
      - spec.insecureSkipTLSVerify Invalid api-service-local
  - name: an API that both checks its service and does not
    patch:
      <<: *api
      spec: {group: example.com, version: v1, groupPriorityMinimum: 1, versionPriority: 1, insecureSkipTLSVerify: true, caBundle: YQ==, service: {namespace: a, name: a}}
    errors:
      - spec.insecureSkipTLSVerify Invalid api-service-tls
  - name: another attributes class with the gate off
    release: "1.33"
    previous: &claim
      apiVersion: v1
      kind: PersistentVolumeClaim
      metadata: {uid: a}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeAttributesClassName: a}
      status: {phase: Bound}
    patch: {<<: *claim, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}, volumeAttributesClassName: b}}
    errors:
      - spec.volumeAttributesClassName Forbidden attributes-class-gate
  - name: a node's id that is too long
    patch: {apiVersion: storage.k8s.io/v1, kind: CSINode, spec: {drivers: [{name: a, nodeID: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}]}}
    errors:
      - spec.drivers[0].nodeID Invalid csi-node-id
  - name: tokens in attributes
    release: "1.35"
    patch: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {tokenRequests: [{audience: a}]}}
    warnings: [token-in-attributes]
  - name: no tokens to put in secrets
    release: "1.35"
    patch: {apiVersion: storage.k8s.io/v1, kind: CSIDriver, spec: {serviceAccountTokenInSecrets: true}}
    errors:
      - spec.serviceAccountTokenInSecrets Invalid token-in-secrets
  - name: the legacy signer
    patch: {apiVersion: certificates.k8s.io/v1, kind: CertificateSigningRequest, spec: {signerName: kubernetes.io/legacy-unknown}}
    errors:
      - spec.request Invalid csr-request
      - spec.signerName Invalid csr-legacy-signer
      - spec.usages Required required
  - name: an event's action that is too long
    patch:
      apiVersion: events.k8s.io/v1
      kind: Event
      eventTime: "2024-01-02T03:04:05.000000Z"
      type: Normal
      reason: Done
      reportingController: example.com/a
      reportingInstance: a
      action: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
    errors:
      - action Invalid event-text-length
  - name: a node's source of configuration is changed to none
    previous: {apiVersion: v1, kind: Node, metadata: {uid: a}, spec: {configSource: {configMap: {namespace: a, name: a, kubeletConfigKey: a}}}}
    patch: {apiVersion: v1, kind: Node, spec: {configSource: {}}}
    errors:
      - spec.configSource Invalid node-config-source
    warnings: [node-config-removed]
  - name: an owner twice in a node's preemption policy
    release: "1.37"
    gates: {InPlacePodVerticalScalingSchedulerPreemption: true}
    patch: {apiVersion: v1, kind: Node, spec: {podPreemptionPolicy: {disableResizePreemption: [a, a]}}}
    errors:
      - spec.podPreemptionPolicy.disableResizePreemption[1] Duplicate node-preemption-repeated
  - name: an endpoint's name of one part
    patch: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, addressType: FQDN, endpoints: [{addresses: [db]}]}
    errors:
      - endpoints[0].addresses[0] Invalid domain-name
  - name: a flow's rule that matches nothing
    patch:
      apiVersion: flowcontrol.apiserver.k8s.io/v1
      kind: FlowSchema
      spec: {priorityLevelConfiguration: {name: a}, rules: [{subjects: &users [{kind: User, user: {name: a}}]}]}
    errors:
      - spec.rules[0] Required flowcontrol-no-rules
  - name: a flow's rule for no scope
    patch:
      apiVersion: flowcontrol.apiserver.k8s.io/v1
      kind: FlowSchema
      spec:
        priorityLevelConfiguration: {name: a}
        rules: [{subjects: *users, resourceRules: [{verbs: [get], apiGroups: [""], resources: [pods]}]}]
    errors:
      - spec.rules[0].resourceRules[0].namespaces Required flowcontrol-scope
  - name: queues for what is rejected
    patch:
      apiVersion: flowcontrol.apiserver.k8s.io/v1
      kind: PriorityLevelConfiguration
      spec: {type: Limited, limited: {limitResponse: {type: Reject, queuing: {}}}}
    errors:
      - spec.limited.limitResponse.queuing Forbidden flowcontrol-queuing
  - name: a pod group's claim twice
    release: "1.36"
    gates: {DRAWorkloadResourceClaims: true}
    patch:
      apiVersion: scheduling.k8s.io/v1alpha2
      kind: PodGroup
      spec: {schedulingPolicy: {basic: {}}, resourceClaims: [{name: a, resourceClaimName: a}, {name: a, resourceClaimName: b}]}
    errors:
      - spec.resourceClaims[1] Duplicate group-claim-repeated
  - name: a preferred holder with no strategy
    gates: {CoordinatedLeaderElection: true}
    patch: {apiVersion: coordination.k8s.io/v1, kind: Lease, spec: {preferredHolder: a}}
    errors:
      - spec.preferredHolder Forbidden lease-preferred-holder
  - name: a selector's operator in lower case
    patch: {apiVersion: policy/v1, kind: PodDisruptionBudget, spec: {selector: {matchExpressions: [{key: a, operator: exists}]}}}
    errors:
      - spec.selector.matchExpressions[0].operator Invalid selector-operator
  - name: a role's rule for URLs and resources
    patch:
      apiVersion: rbac.authorization.k8s.io/v1
      kind: ClusterRole
      rules: [{verbs: [get], nonResourceURLs: [/a], apiGroups: [""], resources: [pods]}]
    errors:
      - rules[0].nonResourceURLs Invalid rbac-urls-or-resources
  - name: a review of nothing
    patch: {apiVersion: authorization.k8s.io/v1, kind: SelfSubjectAccessReview, metadata: null, spec: {}}
    errors:
      - spec.resourceAttributes Invalid review-attributes
  - name: a review with an empty selector
    patch: {apiVersion: authorization.k8s.io/v1, kind: SelfSubjectAccessReview, metadata: null, spec: {resourceAttributes: {labelSelector: {}}}}
    errors:
      - spec.resourceAttributes.labelSelector.requirements Required review-selector
