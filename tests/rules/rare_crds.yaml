# Rules that few objects meet.
base:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: knobs.example.com}
  spec: {group: example.com, scope: Cluster, names: {plural: knobs, kind: Knob}}
cases:
  - name: a set of objects, in 1.37
    release: "1.37"
    patch:
      spec:
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema: {type: object, properties: {a: {type: array, x-kubernetes-list-type: set, items: {type: object, x-kubernetes-map-type: atomic}}}}
    warnings: [crd-compound-set]
  - name: a default for the kind
    patch:
      spec:
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema: {type: object, properties: {kind: {type: string, default: Knob}}}
    errors:
      - spec.validation.openAPIV3Schema.properties[kind].default Forbidden crd-default-forbidden
  - name: a default with metadata of the wrong type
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
                  a:
                    type: object
                    x-kubernetes-embedded-resource: true
                    x-kubernetes-preserve-unknown-fields: true
                    default: {apiVersion: v1, kind: Pod, metadata: {generation: a}}
    errors:
      - spec.validation.openAPIV3Schema.properties[a].default.metadata Invalid embedded-metadata
  - name: an integer or string with unknown fields
    patch:
      spec:
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema: {type: object, properties: {a: {x-kubernetes-int-or-string: true, x-kubernetes-preserve-unknown-fields: true}}}
    errors:
      - spec.validation.openAPIV3Schema.properties[a].x-kubernetes-preserve-unknown-fields Invalid crd-int-or-string
  - name: an object as the key of a list
    patch:
      spec:
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema: {type: object, properties: {a: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], items: {type: object, required: [k], properties: {k: {type: object}}}}}}
    errors:
      - spec.validation.openAPIV3Schema.properties[a].items.properties[k].type Invalid crd-list-key-type
  - name: a list type on a string
    patch:
      spec:
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema: {type: object, properties: {a: {type: string, x-kubernetes-list-type: atomic}}}
    errors:
      - spec.validation.openAPIV3Schema.properties[a].type Invalid crd-list-type
  - name: strings in a keyed list
    patch:
      spec:
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema: {type: object, properties: {a: {type: array, x-kubernetes-list-type: map, x-kubernetes-list-map-keys: [k], items: {type: string}}}}
    errors:
      - spec.validation.openAPIV3Schema.properties[a].items.type Invalid crd-map-list-items
  - name: a map type on a string
    patch:
      spec:
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema: {type: object, properties: {a: {type: string, x-kubernetes-map-type: atomic}}}
    errors:
      - spec.validation.openAPIV3Schema.properties[a].type Invalid crd-map-type
  - name: unknown fields are not preserved, in so many words
    patch:
      spec:
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: false}
    errors:
      - spec.validation.openAPIV3Schema.x-kubernetes-preserve-unknown-fields Invalid crd-preserve-false
  - name: a resource that is a map
    patch:
      spec:
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema: {type: object, additionalProperties: {type: string}}
    errors:
      - spec.validation.openAPIV3Schema.additionalProperties Forbidden crd-resource-map
  - name: a kind that is a number
    patch:
      spec:
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema: {type: object, properties: {kind: {type: integer}}}
    errors:
      - spec.validation.openAPIV3Schema.properties[kind].type Invalid crd-resource-member-type
  - name: a root that may be null
    patch:
      spec:
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema: {type: object, nullable: true}
    errors:
      - spec.validation.openAPIV3Schema.nullable Forbidden crd-root-nullable
  - name: a root that is a string
    patch:
      spec:
        versions:
          - name: v1
            served: true
            storage: true
            schema:
              openAPIV3Schema: {type: string}
    errors:
      - spec.validation.openAPIV3Schema.type Invalid crd-root-type
---
crd:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: knobs.example.com}
  spec:
    group: example.com
    scope: Cluster
    names: {plural: knobs, kind: Knob}
    versions:
      - name: v1
        served: true
        storage: true
        schema:
          openAPIV3Schema:
            type: object
            properties:
              all: {type: integer, allOf: [{minimum: 1}, {maximum: 9}]}
              any: {type: integer, anyOf: [{maximum: 1}, {minimum: 9}]}
              closed: {type: object, additionalProperties: false}
              keyed:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items: {type: object, required: [name], properties: {name: {type: string}}}
base: {apiVersion: example.com/v1, kind: Knob, metadata: {name: a}}
cases:
  - name: not all of the conditions
    patch: {all: 0}
    errors:
      - "<nil> Invalid schema-all-of"
      - all Invalid schema-range
  - name: none of the choices
    patch: {any: 5}
    errors:
      - "<nil> Invalid schema-any-of"
      - any Invalid schema-range
  - name: a key where there can be none
    patch: {closed: {a: 1}}
    errors:
      - closed Invalid schema-additional-property
  - name: a number in a keyed list
    patch: {keyed: [1]}
    errors:
      - keyed[0] Invalid list-map-item
      - keyed[0] TypeInvalid schema-type
