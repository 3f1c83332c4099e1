base:
  apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: FlowSchema
  metadata: {name: shop}
  spec: {priorityLevelConfiguration: {name: shop}}
cases:
  - {name: default precedence, stored: {spec.matchingPrecedence: 1000}}
  - {name: first place is taken, patch: {spec: {matchingPrecedence: 1}}, errors: [spec.matchingPrecedence Invalid range]}
  - {name: the server's own, patch: {metadata: {name: catch-all}}, errors: [spec Invalid flowcontrol-fixed-spec]}
  - name: the server's own as it is
    patch:
      metadata: {name: exempt}
      spec:
        matchingPrecedence: 1
        priorityLevelConfiguration: {name: exempt}
        rules:
          - subjects: [{kind: Group, group: {name: "system:masters"}}]
            resourceRules: [{verbs: ["*"], apiGroups: ["*"], resources: ["*"], clusterScope: true, namespaces: ["*"]}]
            nonResourceRules: [{verbs: ["*"], nonResourceURLs: ["*"]}]
  - name: a confused rule
    patch:
      spec:
        rules: [{subjects: [{kind: User, group: {name: a}}], nonResourceRules: [{verbs: ["*", get], nonResourceURLs: [/a/*, /a*]}]}]
    errors:
      - spec.rules[0].subjects[0].user Required required
      - spec.rules[0].subjects[0].group Forbidden flowcontrol-subject
      - spec.rules[0].nonResourceRules[0].verbs Invalid flowcontrol-wildcard
      - spec.rules[0].nonResourceRules[0].nonResourceURLs[1] Invalid flowcontrol-url
---
base:
  apiVersion: flowcontrol.apiserver.k8s.io/v1
  kind: PriorityLevelConfiguration
  metadata: {name: shop}
  spec: {type: Limited, limited: {limitResponse: {type: Queue, queuing: {}}}}
cases:
  - {name: defaults, stored: {spec.limited.nominalConcurrencyShares: 30, spec.limited.limitResponse.queuing.queues: 64}}
  - {name: 60 bits, patch: {spec: {limited: {limitResponse: {queuing: {handSize: 10}}}}}}
  - name: 66 bits
    patch: {spec: {limited: {limitResponse: {queuing: {handSize: 11}}}}}
    errors: [spec.limited.limitResponse.queuing.handSize Invalid flowcontrol-hand-size]
  - {name: exempt by another name, patch: {spec: {type: Exempt}}, errors: [spec.type Invalid flowcontrol-exempt, spec.limited Forbidden flowcontrol-level-type]}
