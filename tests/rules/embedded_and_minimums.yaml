crd:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: beds.garden.example.com}
  spec:
    group: garden.example.com
    scope: Namespaced
    names: {plural: beds, kind: Bed}
    versions:
      - name: v1
        served: true
        storage: true
        schema:
          openAPIV3Schema:
            type: object
            properties:
              inner: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              label: {type: string, minLength: 2}
              rows: {type: array, minItems: 1, items: {type: string}}
              tags: {type: object, minProperties: 1, additionalProperties: {type: string}}
base: {apiVersion: garden.example.com/v1, kind: Bed, metadata: {name: north}, inner: {apiVersion: v1, kind: Pod}}
cases:
  - name: managed fields
    patch: {inner: {metadata: {managedFields: [{manager: gärtner, operation: Apply, fieldsType: FieldsV1}]}}}
  - name: managed fields with no operation
    patch: {inner: {metadata: {managedFields: [{manager: m}]}}}
    errors: ["inner.metadata.managedFields[0].operation Invalid embedded-managed-fields"]
  - name: managed fields with no operation in 1.37
    release: "1.37"
    patch: {inner: {metadata: {managedFields: [{manager: m}, {operation: Patch}]}}}
    errors:
      - inner.metadata.managedFields[0].operation Required required
      - inner.metadata.managedFields[1].operation NotSupported allowed-values
  - name: managed fields of another type, by an unprintable manager
    patch: {inner: {metadata: {managedFields: [{manager: "a\u200b", operation: Update, fieldsType: V2}]}}}
    errors: ["inner.metadata.managedFields[0].fieldsType Invalid embedded-managed-fields", "inner.metadata.managedFields[0].manager Invalid embedded-managed-fields"]
  - name: minimums in 1.37
    release: "1.37"
    patch: {label: a, rows: [], tags: {}}
    errors: [label Invalid schema-length, rows Invalid schema-items, tags Invalid schema-properties]
  - name: minimums in 1.38
    release: "1.38"
    patch: {label: a, rows: [], tags: {}}
    errors: [label TooShort schema-length, rows TooFew schema-items, tags TooFew schema-properties]
