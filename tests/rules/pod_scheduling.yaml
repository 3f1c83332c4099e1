base:
  apiVersion: v1
  kind: Pod
  metadata: {name: rule-case, labels: {app: web}}
  spec: {containers: [{name: app, image: 'app:1'}]}
cases:
  - {name: name with a dot, patch: {metadata: {name: a.b}}, warnings: [name-not-hostname]}
  - name: negative grace period
    patch: {spec: {terminationGracePeriodSeconds: -5}}
    warnings: []
    stored: {spec.terminationGracePeriodSeconds: 1}
  - name: names and policies
    patch:
      spec:
        hostname: a.b
        nodeName: A
        runtimeClassName: ''
        preemptionPolicy: ''
        restartPolicy: never
        activeDeadlineSeconds: 0
        readinessGates: [{}]
    errors:
      - spec.activeDeadlineSeconds Invalid range
      - spec.hostname Invalid dns-label
      - spec.nodeName Invalid dns-subdomain
      - spec.preemptionPolicy Required required
      - spec.readinessGates[0].conditionType Invalid qualified-name
      - spec.restartPolicy NotSupported allowed-values
      - spec.runtimeClassName Invalid dns-subdomain
  - name: no DNS without a nameserver
    patch: {spec: {dnsPolicy: None, dnsConfig: {searches: [A]}}}
    errors: [spec.dnsConfig.nameservers Required dns-needs-nameserver]
  - name: DNS
    patch: {spec: {dnsConfig: {nameservers: [1.1.1.1, '::1', a, 1.1.1.2], searches: [., _a.b., A, a..], options: [{}]}}}
    errors:
      - spec.dnsConfig.nameservers Invalid dns-limits
      - spec.dnsConfig.nameservers[2] Invalid ip-address
      - spec.dnsConfig.options[0] Required dns-option-name
      - spec.dnsConfig.searches[2] Invalid dns-subdomain
      - spec.dnsConfig.searches[3] Invalid dns-subdomain
  - name: addresses that are not standard
    patch: {spec: {dnsConfig: {nameservers: [010.0.0.1]}, hostAliases: [{ip: 'FD00::1'}]}}
    warnings: [ip-ambiguous, ip-not-canonical]
  - name: repeated alias and secret
    patch: {spec: {hostAliases: [{ip: 1.1.1.1}, {ip: 1.1.1.1}], imagePullSecrets: [{}, {}]}}
    warnings: [host-alias-repeated, pull-secret-empty, pull-secret-repeated]
  - name: tolerations
    patch:
      spec:
        tolerations:
          - {}
          - {key: a, operator: Exists, value: a}
          - {key: a, operator: Gt, value: '1'}
          - {key: a b, effect: x, tolerationSeconds: 1}
          - {key: a, value: a b}
    errors:
      - spec.tolerations[0].operator Invalid toleration-no-key
      - spec.tolerations[1].operator Invalid toleration-value
      - spec.tolerations[2].operator NotSupported toleration-operator
      - spec.tolerations[3].effect Invalid toleration-seconds
      - spec.tolerations[3].effect NotSupported toleration-effect
      - spec.tolerations[3].key Invalid qualified-name
      - spec.tolerations[4].operator Invalid label-value
  - name: gated pod
    patch: {spec: {schedulingGates: [{name: a}]}}
    warnings: []
    stored: {status.conditions.0.reason: SchedulingGated}
  - name: gates
    patch: {spec: {nodeName: a, schedulingGates: [{name: a}, {name: a}, {}]}}
    errors: [spec.nodeName Forbidden gated-pod-node, 'spec.schedulingGates[1] Duplicate scheduling-gate-repeated', 'spec.schedulingGates[2] Invalid qualified-name']
  - name: node affinity
    patch:
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms:
                - matchExpressions: [{key: a, operator: Gt}, {key: a, operator: Exists, values: [a b]}, {}]
                  matchFields: [{key: a, operator: In}]
            preferredDuringSchedulingIgnoredDuringExecution: [{}]
    errors:
      - spec.affinity.nodeAffinity.preferredDuringSchedulingIgnoredDuringExecution[0].weight Invalid range
      - spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[0].values Required node-selector-values
      - spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[1].values Forbidden node-selector-values
      - spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[1].values[0] Invalid label-value
      - spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[2].key Invalid qualified-name
      - spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchExpressions[2].operator Invalid node-selector-operator
      - spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchFields[0].key Invalid node-selector-field
      - spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0].matchFields[0].values Required node-selector-values
  - name: preferred value that no label has
    patch:
      spec:
        affinity:
          nodeAffinity:
            preferredDuringSchedulingIgnoredDuringExecution:
              - {weight: 1, preference: {matchExpressions: [{key: a, operator: In, values: [a b]}]}}
    warnings: [label-value]
  - name: deprecated node labels
    patch: {spec: {nodeSelector: {beta.kubernetes.io/os: linux, node-role.kubernetes.io/master: ''}}}
    warnings: [deprecated-node-label]
  - name: pod affinity
    patch:
      spec:
        affinity:
          podAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {namespaces: [A], matchLabelKeys: [a], mismatchLabelKeys: [a]}
    errors:
      - spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].matchLabelKeys Forbidden label-keys-need-selector
      - spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].matchLabelKeys[0] Invalid label-key-both-ways
      - spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].mismatchLabelKeys Forbidden label-keys-need-selector
      - spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].namespace Invalid dns-label
      - spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey Invalid qualified-name
      - spec.affinity.podAffinity.requiredDuringSchedulingIgnoredDuringExecution[0].topologyKey Required required
  - name: label keys join the selector
    patch:
      spec:
        affinity:
          podAntiAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              - {topologyKey: a, labelSelector: {}, mismatchLabelKeys: [app, other]}
    warnings: []
    stored:
      spec.affinity.podAntiAffinity.requiredDuringSchedulingIgnoredDuringExecution.0.labelSelector:
        matchExpressions: [{key: app, operator: NotIn, values: [web]}]
  - name: label key already in the selector
    patch:
      spec:
        topologySpreadConstraints:
          - maxSkew: 1
            topologyKey: a
            whenUnsatisfiable: DoNotSchedule
            labelSelector: {matchLabels: {app: a, b: b}}
            matchLabelKeys: [b, app]
    errors: ['spec.topologySpreadConstraints[0][1] Invalid label-key-in-selector']
  - name: spread
    patch:
      spec:
        topologySpreadConstraints:
          - {topologyKey: a, whenUnsatisfiable: ScheduleAnyway, minDomains: 1}
          - {maxSkew: 1, topologyKey: a, whenUnsatisfiable: ScheduleAnyway, nodeTaintsPolicy: ''}
    errors:
      - spec.topologySpreadConstraints[0].maxSkew Invalid range
      - spec.topologySpreadConstraints[0].minDomains Invalid spread-min-domains
      - spec.topologySpreadConstraints[0].{topologyKey, whenUnsatisfiable} Duplicate spread-repeated
      - spec.topologySpreadConstraints[1].nodeTaintsPolicy NotSupported allowed-values
  - name: spread without a selector
    patch: {spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule}]}}
    warnings: [selector-matches-nothing]
