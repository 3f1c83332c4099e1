# Other releases and gates. These outcomes are model-labelled, from the server's source and the API's documentation.
base:
  apiVersion: v1
  kind: Pod
  metadata: {name: web}
  spec: {containers: [{name: app, image: 'app:1'}]}
cases:
  - name: numeric tolerations with their gate off
    release: '1.35'
    patch: {spec: {tolerations: [{key: a, operator: Gt, value: '1'}]}}
    errors: ['spec.tolerations[0].operator NotSupported toleration-operator']
  - name: numeric tolerations
    release: '1.35'
    gates: {TaintTolerationComparisonOperators: true}
    patch:
      spec:
        tolerations:
          - {key: a, operator: Gt, value: '-9223372036854775808'}
          - {key: a, operator: Lt, value: '0'}
          - {key: a, operator: Lt, value: '0950'}
          - {key: a, operator: Lt, value: '-0'}
          - {key: a, operator: Lt, value: '9223372036854775808'}
          - {operator: Lt, value: '1'}
    errors:
      - spec.tolerations[2].value Invalid toleration-value
      - spec.tolerations[3].value Invalid toleration-value
      - spec.tolerations[4].value Invalid toleration-value
      - spec.tolerations[5].operator Invalid toleration-no-key
  - name: a stored numeric toleration outlives its gate
    release: '1.35'
    previous: {metadata: {uid: u}, spec: {tolerations: [{key: a, operator: Gt, value: '1'}]}}
    patch: {spec: {tolerations: [{key: a, operator: Gt, value: '1'}, {key: b, operator: Lt, value: '1'}]}}
  - name: a container's restartPolicy before it had rules
    release: '1.33'
    patch: {spec: {containers: [{name: a, image: a, restartPolicy: Never}]}}
    errors: ['spec.containers[0].restartPolicy Forbidden container-restart-policy']
  - name: restart rules
    release: '1.35'
    patch:
      spec:
        containers:
          - {name: a, image: a, restartPolicy: Never, restartPolicyRules: [{action: Restart, exitCodes: {operator: In}}]}
          - {name: b, image: a, restartPolicyRules: [{action: RestartAllContainers}]}
        initContainers: [{name: c, image: a, restartPolicy: Always, restartPolicyRules: [{}]}]
    errors:
      - spec.containers[1].restartPolicy Required restart-rules-need-policy
      - spec.containers[1].restartPolicyRules[0].action NotSupported allowed-values
      - spec.containers[1].restartPolicyRules[0].exitCodes Required required
      - spec.initContainers[0].restartPolicyRules Forbidden sidecar-restart-rules
  - name: a sidecar may restart all containers
    release: '1.36'
    patch:
      spec:
        initContainers:
          - name: c
            image: a
            restartPolicy: Always
            restartPolicyRules: [{action: RestartAllContainers, exitCodes: {operator: NotIn, values: [0]}}]
  - name: env files
    release: '1.35'
    patch:
      spec:
        volumes: [{name: dir, emptyDir: {}}, {name: map, configMap: {name: a}}]
        containers:
          - name: a
            image: a
            env:
              - {name: A, valueFrom: {fileKeyRef: {volumeName: dir, path: a, key: a}}}
              - {name: B, valueFrom: {fileKeyRef: {volumeName: map, path: ../a, key: a}}}
              - {name: C, valueFrom: {fileKeyRef: {volumeName: none, path: a}}}
    errors:
      - spec.containers[0].env[1].valueFrom.fileKeyRef.path Invalid path-backstep
      - spec.containers[0].env[1].valueFrom.fileKeyRef.volumeName Invalid env-file-volume
      - spec.containers[0].env[2].valueFrom.fileKeyRef.key Required required
      - spec.containers[0].env[2].valueFrom.fileKeyRef.volumeName NotFound env-file-volume
  - name: stop signals
    gates: {ContainerStopSignals: true}
    patch:
      spec:
        os: {name: linux}
        containers:
          - {name: a, image: a, lifecycle: {stopSignal: SIGRTMIN+15}}
          - {name: b, image: a, lifecycle: {stopSignal: SIGRTMAX-15}}
          - {name: c, image: a, lifecycle: {stopSignal: SIGRTMIN+01}}
    errors: ['spec.containers[1].lifecycle.stopSignal NotSupported stop-signal', 'spec.containers[2].lifecycle.stopSignal NotSupported stop-signal']
  - name: hostname override
    release: '1.35'
    patch: {spec: {hostnameOverride: A, hostNetwork: true}}
    errors: [spec.hostnameOverride Forbidden hostname-override, spec.hostnameOverride Invalid dns-subdomain]
  - name: strict addresses
    release: '1.36'
    patch: {spec: {hostAliases: [{ip: 010.0.0.1}, {ip: '::ffff:10.0.0.1'}, {ip: 'FD00::1'}]}}
    errors: ['spec.hostAliases[0].ip Invalid ip-ambiguous', 'spec.hostAliases[1].ip Invalid ip-ambiguous']
  - name: what 1.32 still refuses
    release: '1.32'
    patch:
      spec:
        dnsConfig: {searches: [_a]}
        containers: [{name: a, image: a, lifecycle: {preStop: {sleep: {seconds: 0}}}}]
    errors: ['spec.dnsConfig.searches[0] Invalid dns-subdomain', 'spec.containers[0].lifecycle.preStop.sleep Invalid sleep-seconds']
  - name: what 1.32 drops
    release: '1.32'
    patch: {spec: {hostUsers: false, containers: [{name: a, image: a, securityContext: {procMount: Unmasked}}]}}
    warnings: [advice-gated-field]
    stored: {spec.hostUsers: null, spec.containers.0.securityContext.procMount: Default, metadata.generation: null}
  - name: label keys of a spread constraint before they were merged
    release: '1.33'
    patch:
      spec:
        topologySpreadConstraints:
          - maxSkew: 1
            topologyKey: a
            whenUnsatisfiable: DoNotSchedule
            labelSelector: {matchLabels: {a: a}}
            matchLabelKeys: [a]
    errors: ['spec.topologySpreadConstraints[0].matchLabelKeys[0] Invalid label-key-in-selector']
  - name: workload reference
    release: '1.35'
    gates: {GenericWorkload: true}
    patch: {spec: {workloadRef: {name: a, podGroup: a.b}}}
    errors: [spec.workloadRef.podGroup Invalid dns-label]
  - name: pod limits follow containers
    release: '1.37'
    patch:
      spec:
        resources: {requests: {cpu: 3}}
        containers: [{name: a, image: a, resources: {limits: {cpu: 1, memory: 1Gi}}}]
    stored:
      spec.resources: {requests: {cpu: '3', memory: 1Gi}, limits: {cpu: '3', memory: 1Gi}}
      status.qosClass: Guaranteed
  - name: fields of 1.37
    release: '1.37'
    gates: {H2CContainerProbe: true, GRPCContainerProbeTLS: true, VolumeBindMountOptions: true, EvictionRequestAPI: true}
    patch:
      spec:
        evictionResponders: [{name: example.com/a, priority: 10000}, {name: a.k8s.io/a}]
        volumes: [{name: v, emptyDir: {}}]
        containers:
          - name: a
            image: a
            livenessProbe: {httpGet: {port: 1, protocol: HTTP2, scheme: HTTPS}}
            startupProbe: {grpc: {port: 1, mode: tls}}
            volumeMounts: [{name: v, mountPath: /a, bindMountOptions: [noexec, noexec, ro]}]
    errors:
      - spec.containers[0].livenessProbe.httpGet.protocol Invalid http2-scheme
      - spec.containers[0].startupProbe.grpc.mode NotSupported allowed-values
      - spec.containers[0].volumeMounts[0].bindMountOptions[1] Duplicate mount-option-repeated
      - spec.containers[0].volumeMounts[0].bindMountOptions[2] NotSupported allowed-values
      - spec.evictionResponders[1].name Invalid eviction-party-name
      - spec.evictionResponders[1].priority Required required
