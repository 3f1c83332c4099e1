# Rules that few objects meet.
base:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: {name: a}
  spec:
    matchConstraints: {resourceRules: [&rule {apiGroups: [""], apiVersions: [v1], operations: [CREATE], resources: [pods]}]}
    validations: [{expression: "true"}]
cases:
  - name: a resource's name twice
    patch: {spec: {matchConstraints: {resourceRules: [{<<: *rule, resourceNames: [a, a]}]}}}
    errors:
      - spec.matchConstraints.resourceRules[0].resourceNames[1] Duplicate admission-resource-name
  - name: two conditions of one name
    patch: {spec: {matchConditions: [{name: a, expression: "true"}, {name: a, expression: "false"}]}}
    errors:
      - spec.matchConditions[1].name Duplicate match-condition-name
  - name: too many audit annotations
    patch:
      spec:
        auditAnnotations: [&audit {key: a, valueExpression: "'a'"}, {<<: *audit, key: b}, {<<: *audit, key: c}, {<<: *audit, key: d}, {<<: *audit, key: e}, {<<: *audit, key: f}, {<<: *audit, key: g}, {<<: *audit, key: h}, {<<: *audit, key: i}, {<<: *audit, key: j}, {<<: *audit, key: k}, {<<: *audit, key: l}, {<<: *audit, key: m}, {<<: *audit, key: n}, {<<: *audit, key: o}, {<<: *audit, key: p}, {<<: *audit, key: q}, {<<: *audit, key: r}, {<<: *audit, key: s}, {<<: *audit, key: t}, {<<: *audit, key: u}]
    errors:
      - spec.auditAnnotations Invalid policy-audit-annotations
  - name: a message of two lines
    patch: {spec: {validations: [{expression: "true", message: "a\nb"}]}}
    errors:
      - spec.validations[0].message Invalid policy-message
  - name: a parameter's kind with a space
    patch: {spec: {paramKind: {apiVersion: v1, kind: Config Map}}}
    errors:
      - spec.paramKind.kind Invalid policy-param-kind
  - name: a variable with a hyphen
    patch: {spec: {variables: [{name: a-b, expression: "1"}]}}
    errors:
      - spec.variables[0].name Invalid policy-variable-name
  - name: a webhook that speaks no version
    patch:
      kind: ValidatingWebhookConfiguration
      spec: null
      webhooks:
        - {name: a.example.com, sideEffects: None, admissionReviewVersions: [v2], clientConfig: {url: "https://127.0.0.1"}}
    errors:
      - webhooks[0].admissionReviewVersions Invalid webhook-review-versions
