base:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: pumps.garden.example.com}
  spec:
    group: garden.example.com
    scope: Namespaced
    names: {kind: Pump, plural: pumps}
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
cases:
  - name: array without items
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec: {type: array}
    errors: ['spec.validation.openAPIV3Schema.properties[spec].items Required crd-items-required']
  - name: unknown type
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec: {type: text}
    errors: ['spec.validation.openAPIV3Schema.properties[spec].type NotSupported allowed-values']
  - name: reference
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec: {type: string, $ref: '#/a'}
    errors: ['spec.validation.openAPIV3Schema.properties[spec].$ref Forbidden crd-unsupported-keyword']
  - name: dialect
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec: {type: string, $schema: draft4}
    errors: [spec.validation.openAPIV3Schema Invalid crd-unsupported-keyword]
  - name: unique items
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: array
                  items: {type: string}
                  uniqueItems: true
    errors: ['spec.validation.openAPIV3Schema.properties[spec].uniqueItems Forbidden crd-unsupported-keyword']
  - name: properties and a map
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: object
                  properties:
                    a: {type: string}
                  additionalProperties: false
    errors: ['spec.validation.openAPIV3Schema.properties[spec].additionalProperties Forbidden crd-properties-and-map']
  - name: look-ahead
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec: {type: string, pattern: '(?=a)'}
    errors: ['spec.validation.openAPIV3Schema.properties[spec].pattern Invalid crd-pattern']
  - name: type in a condition
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: string
                  oneOf:
                  - {type: string}
                  - {default: a}
    errors:
      - spec.validation.openAPIV3Schema.properties[spec].oneOf[0].type Forbidden crd-keyword-in-condition
      - spec.validation.openAPIV3Schema.properties[spec].oneOf[1].default Forbidden crd-keyword-in-condition
  - name: int-or-string choice
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  x-kubernetes-int-or-string: true
                  anyOf:
                  - {type: integer}
                  - {type: string}
  - name: undeclared in a condition
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              anyOf:
              - properties:
                  a: {minLength: 1}
    errors: ['spec.validation.openAPIV3Schema.properties[a] Required crd-undeclared-in-condition']
  - name: root metadata
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                metadata: {type: object, description: mine}
    errors: ['spec.validation.openAPIV3Schema.properties[metadata] Forbidden crd-root-metadata']
  - name: empty embedded resource
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec: {type: object, x-kubernetes-embedded-resource: true}
    errors: ['spec.validation.openAPIV3Schema.properties[spec].properties Required crd-embedded-resource']
  - name: set of objects
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: array
                  x-kubernetes-list-type: set
                  items: {type: object, nullable: true}
    errors:
      - spec.validation.openAPIV3Schema.properties[spec].items.nullable Forbidden crd-list-nullable
      - spec.validation.openAPIV3Schema.properties[spec].items.x-kubernetes-map-type Invalid crd-set-item-atomic
  - name: map list keys
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [a, b]
                  items:
                    type: object
                    properties:
                      a: {type: string}
    errors:
      - spec.validation.openAPIV3Schema.properties[spec].items.properties[a].default Required crd-list-key-optional
      - spec.validation.openAPIV3Schema.properties[spec].x-kubernetes-list-map-keys Invalid crd-list-keys
  - name: default out of range
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: array
                  items: {type: integer, minimum: 1}
                  default: [0]
    errors: ['spec.validation.openAPIV3Schema.properties[spec].default.[0] Invalid schema-range']
  - name: default with an unknown field
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: object
                  default: {a: 1}
    errors: ['spec.validation.openAPIV3Schema.properties[spec].default Invalid crd-default-unknown-field']
  - name: default in embedded metadata
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: object
                  x-kubernetes-embedded-resource: true
                  properties:
                    metadata:
                      type: object
                      properties:
                        name: {type: string, default: a/b}
    errors:
      - spec.validation.openAPIV3Schema.properties[spec].properties[metadata].properties[name].default Invalid crd-default-metadata
  - name: default breaks a rule
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: integer
                  default: 1
                  x-kubernetes-validations:
                  - {rule: self > 1}
    errors: ['spec.validation.openAPIV3Schema.properties[spec].default Invalid cel-rule']
  - name: unknown format
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec: {type: string, format: colour}
    warnings: [crd-unknown-format]
  - name: unknown format before the warning
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec: {type: string, format: colour}
    release: '1.33'
    warnings: []
  - name: rule texts
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: integer
                  x-kubernetes-validations:
                  - {rule: ' ', reason: Bad, fieldPath: .a}
                  - {rule: 'true ||
      
                      false'}
    errors:
      - spec.validation.openAPIV3Schema.properties[spec].x-kubernetes-validations[0].fieldPath Invalid crd-rule-field-path
      - spec.validation.openAPIV3Schema.properties[spec].x-kubernetes-validations[0].reason NotSupported allowed-values
      - spec.validation.openAPIV3Schema.properties[spec].x-kubernetes-validations[0].rule Required crd-rule-required
      - spec.validation.openAPIV3Schema.properties[spec].x-kubernetes-validations[1].message Required crd-rule-message
  - name: rule is not boolean
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: integer
                  x-kubernetes-validations:
                  - {rule: self + 1}
    errors: ['spec.validation.openAPIV3Schema.properties[spec].x-kubernetes-validations[0].rule Invalid crd-rule-compile']
  - name: message is not a string
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: integer
                  x-kubernetes-validations:
                  - {rule: 'true', messageExpression: self}
    errors:
      - spec.validation.openAPIV3Schema.properties[spec].x-kubernetes-validations[0].messageExpression Invalid crd-rule-compile
  - name: needless optionalOldSelf
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: integer
                  x-kubernetes-validations:
                  - {rule: 'true', optionalOldSelf: true}
    errors: ['spec.validation.openAPIV3Schema.properties[spec].x-kubernetes-validations[0].optionalOldSelf Invalid crd-rule-optional-old-self']
  - name: rule on an untyped value
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  x-kubernetes-preserve-unknown-fields: true
                  x-kubernetes-validations:
                  - {rule: 'true'}
    errors: ['spec.validation.openAPIV3Schema.properties[spec].x-kubernetes-validations InternalError crd-rule-untyped']
  - name: oldSelf in an atomic list
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: array
                  maxItems: 2
                  items:
                    type: integer
                    x-kubernetes-validations:
                    - {rule: self == oldSelf}
    errors: ['spec.validation.openAPIV3Schema.properties[spec].items.x-kubernetes-validations[0].rule Invalid crd-rule-old-self']
  - name: rule too costly
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: array
                  items: {type: integer}
                  x-kubernetes-validations:
                  - {rule: 'self.all(a, self.all(b, a == b))'}
    errors:
      - spec.validation.openAPIV3Schema Forbidden crd-schema-cost
      - spec.validation.openAPIV3Schema.properties[spec].x-kubernetes-validations[0].rule Forbidden crd-rule-cost
      - spec.validation.openAPIV3Schema.properties[spec].x-kubernetes-validations[0].rule Forbidden crd-schema-cost
  - name: newest library
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: array
                  maxItems: 4
                  items: {type: integer}
                  x-kubernetes-validations:
                  - {rule: self.sort() == self}
    errors: ['spec.validation.openAPIV3Schema.properties[spec].x-kubernetes-validations[0].rule Invalid crd-rule-compile']
  - name: newest library a release later
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec:
                  type: array
                  maxItems: 4
                  items: {type: integer}
                  x-kubernetes-validations:
                  - {rule: self.sort() == self}
    release: '1.35'
  - name: rule on the untyped item of a default
    patch:
      spec:
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema:
                type: object
                properties:
                  spec:
                    type: array
                    default: [1]
                    items: {x-kubernetes-preserve-unknown-fields: true, x-kubernetes-validations: [{rule: self == 1}]}
    errors: ['spec.validation.openAPIV3Schema.properties[spec].default[0] Invalid cel-rule-compile']
