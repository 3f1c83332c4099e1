base: {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: "system:reader"}}
cases:
  - {name: a rule, patch: {rules: [{verbs: [get], apiGroups: [""], resources: [pods]}]}}
  - name: an empty rule
    patch: {rules: [{}]}
    errors: ["rules[0].verbs Required required", "rules[0].apiGroups Required rbac-api-groups", "rules[0].resources Required required"]
  - name: URLs in a namespace
    patch: {rules: [{verbs: [get], nonResourceURLs: [/healthz]}]}
    errors: ["rules[0].nonResourceURLs Invalid rbac-urls-in-role"]
  - {name: URLs in a cluster, patch: {kind: ClusterRole, rules: [{verbs: [get], nonResourceURLs: [/healthz]}]}}
  - name: an unusable selector
    patch: {kind: ClusterRole, aggregationRule: {clusterRoleSelectors: [{matchExpressions: [{key: a, operator: In}]}]}}
    errors:
      - aggregationRule.clusterRoleSelectors[0] Invalid selector-unusable
      - aggregationRule.clusterRoleSelectors[0].matchExpressions[0].values Required selector-values
---
base:
  apiVersion: rbac.authorization.k8s.io/v1
  kind: RoleBinding
  metadata: {name: readers}
  roleRef: {kind: Role, name: reader}
  subjects: [{kind: User, name: jane}, {kind: ServiceAccount, name: web}]
cases:
  - name: defaults
    stored: {roleRef.apiGroup: rbac.authorization.k8s.io, subjects.0.apiGroup: rbac.authorization.k8s.io, subjects.1.apiGroup: null}
  - name: across the cluster
    patch: {kind: ClusterRoleBinding}
    errors: [roleRef.kind NotSupported allowed-values, "subjects[1].namespace Required required"]
  - {name: another role, previous: {}, patch: {roleRef: {name: writer}}, errors: [roleRef Invalid immutable]}
