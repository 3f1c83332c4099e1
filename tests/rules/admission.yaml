base:
  apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingWebhookConfiguration
  metadata: {name: hooks}
  webhooks:
    - &hook
      name: check.example.com
      admissionReviewVersions: [v1]
      sideEffects: None
      clientConfig: {service: {namespace: system, name: hooks}}
      rules: [&rule {operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]
cases:
  - name: defaults
    stored:
      metadata.generation: 1
      webhooks.0.timeoutSeconds: 10
      webhooks.0.reinvocationPolicy: Never
      webhooks.0.clientConfig.service.port: 443
      webhooks.0.rules.0.scope: "*"
  - name: empty webhook
    patch: {webhooks: [{}]}
    errors:
      - webhooks[0].name Required required
      - webhooks[0].sideEffects Required webhook-side-effects
      - webhooks[0].clientConfig Required webhook-target
      - webhooks[0].admissionReviewVersions Required required
  - name: repeated name
    patch: {webhooks: [*hook, *hook]}
    errors: ["webhooks[1].name Duplicate webhook-name"]
  - name: wildcard after a resource
    patch: {webhooks: [{<<: *hook, rules: [{<<: *rule, resources: [pods, "*"]}]}]}
  - name: wildcard before a resource
    patch: {webhooks: [{<<: *hook, rules: [{<<: *rule, resources: ["*", pods, pods/*, pods/log]}]}]}
    errors: ["webhooks[0].rules[0].resources Invalid admission-wildcard", "webhooks[0].rules[0].resources[3] Invalid admission-wildcard"]
  - name: conditions
    patch:
      webhooks:
        - <<: *hook
          matchConditions:
            - {name: a, expression: "authorizer.requestResource.check('get').allowed() && request.namespace != ''"}
            - {name: b, expression: object.spec.paused}
            - {name: c, expression: params.enabled == true}
            - {name: d, expression: "request.name.find('(') == ''"}
    errors:
      - webhooks[0].matchConditions[1].expression Invalid admission-expression-type
      - webhooks[0].matchConditions[2].expression Invalid admission-expression
      - webhooks[0].matchConditions[3].expression InternalError admission-expression
  - name: side effects
    patch: {webhooks: [{<<: *hook, sideEffects: Some}]}
    errors: ["webhooks[0].sideEffects NotSupported allowed-values"]
  - name: side effects that a stored object had
    previous: {metadata: {uid: stored}, webhooks: [{<<: *hook, sideEffects: Unknown}]}
    patch: {webhooks: [{<<: *hook, sideEffects: Some}]}
  - name: reserved name
    release: "1.37"
    patch: {metadata: {name: hooks.static.k8s.io}}
    errors: [metadata.name Invalid admission-static-name]
  - name: exempt resource
    release: "1.37"
    patch: {webhooks: [{<<: *hook, rules: [{<<: *rule, apiGroups: [authentication.k8s.io], resources: [tokenreviews]}]}]}
    warnings: [webhook-exempt-resource]
---
base:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicy
  metadata: {name: replicas}
  spec:
    matchConstraints:
      resourceRules: [{operations: [CREATE], apiGroups: [apps], apiVersions: [v1], resources: [deployments]}]
    validations: [{expression: object.spec.replicas <= 5}]
cases:
  - name: policy defaults
    stored: {spec.failurePolicy: Fail, spec.matchConstraints.matchPolicy: Equivalent}
  - name: nothing to check
    patch: {spec: {validations: null}}
    errors: [spec.validations Required policy-empty, spec.auditAnnotations Required policy-empty]
  - name: variables have types and an order
    patch:
      spec:
        variables: [{name: early, expression: variables.a__b}, {name: a__b, expression: "[request.name]"}]
        validations: [{expression: "variables.a__b[0] == 'x'"}, {expression: "variables.a__b[0] == 1"}]
    errors: ["spec.variables[0].expression Invalid admission-expression", "spec.validations[1].expression Invalid admission-expression"]
  - name: no authorizer in a message
    patch: {spec: {validations: [{expression: "true", messageExpression: "authorizer.path('/').check('get').reason()"}]}}
    errors: ["spec.validations[0].messageExpression Invalid admission-expression"]
  - name: annotations
    patch: {spec: {auditAnnotations: [{key: a, valueExpression: "null"}, {key: a/b, valueExpression: "1"}]}}
    errors: ["spec.auditAnnotations[1].key Invalid policy-audit-key", "spec.auditAnnotations[1].valueExpression Invalid admission-expression-type"]
  - name: library of this release
    patch: &sorted {spec: {validations: [{expression: "[2, 1].sort() == [1, 2]"}]}}
    errors: ["spec.validations[0].expression Invalid admission-expression"]
  - name: library of this release in a stored expression
    previous: {<<: *sorted, metadata: {uid: stored}}
    patch: *sorted
---
base:
  apiVersion: admissionregistration.k8s.io/v1
  kind: ValidatingAdmissionPolicyBinding
  metadata: {name: replicas}
  spec: {policyName: replicas, validationActions: [Deny]}
cases:
  - name: actions
    patch: {spec: {validationActions: [Deny, Warn, Deny]}}
    errors: [spec.validationActions Invalid binding-actions, "spec.validationActions[2] Duplicate binding-actions"]
  - name: parameters by name and by selector
    patch: {spec: {paramRef: {name: limits, selector: {}}}}
    errors: [spec.paramRef.name Forbidden binding-param-ref, spec.paramRef.selector Forbidden binding-param-ref, spec.paramRef.parameterNotFoundAction Required required]
---
release: "1.36"
base:
  apiVersion: admissionregistration.k8s.io/v1
  kind: MutatingAdmissionPolicy
  metadata: {name: labels}
  spec:
    reinvocationPolicy: Never
    matchConstraints: {resourceRules: [{operations: [CREATE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]}
    mutations:
      - patchType: ApplyConfiguration
        applyConfiguration: {expression: "Object{spec: Object.spec{containers: [Object.spec.containers{name: 'a'}]}}"}
      - patchType: JSONPatch
        jsonPatch: {expression: "[JSONPatch{op: 'add', path: '/metadata/labels/' + jsonpatch.escapeKey('a/b'), value: 1}]"}
cases:
  - {name: both kinds of patch, stored: {spec.failurePolicy: Fail}}
  - name: wrong results
    patch:
      spec:
        mutations:
          - {patchType: ApplyConfiguration, applyConfiguration: {expression: "Object.spec{}"}}
          - {patchType: JSONPatch, jsonPatch: {expression: "[JSONPatch{op: 1}]"}, applyConfiguration: {}}
    errors:
      - spec.mutations[0].applyConfiguration.expression Invalid admission-expression-type
      - spec.mutations[1].jsonPatch.expression Invalid admission-expression
      - spec.mutations[1].applyConfiguration Invalid policy-patch-type
  - name: deletions cannot be mutated
    patch:
      spec: {matchConstraints: {resourceRules: [{operations: [DELETE], apiGroups: [""], apiVersions: [v1], resources: [pods]}]}}
    errors: [spec.matchConstraints.resourceRules.operations NotSupported allowed-values]
  - name: beta version
    release: "1.34"
    gates: {MutatingAdmissionPolicy: true}
    patch: {apiVersion: admissionregistration.k8s.io/v1beta1}
    stored: {spec.matchConstraints.resourceRules.0.scope: "*"}
