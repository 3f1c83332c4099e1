apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: beds.garden.example.com}
spec:
  group: garden.example.com
  scope: Namespaced
  names: {kind: Bed, plural: beds}
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
      scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}
    schema:
      openAPIV3Schema:
        type: object
        properties:
          word: {type: string, minLength: 2, maxLength: 3, pattern: '^[a-zé]+$'}
          mode:
            type: string
            enum: [drip, spray]
            default: drip
          day: {type: string, format: date}
          count: {type: integer, format: int32, minimum: 0, exclusiveMinimum: true,
            multipleOf: 2}
          port: {x-kubernetes-int-or-string: true}
          tags:
            type: array
            maxItems: 3
            x-kubernetes-list-type: set
            items: {type: string}
          slots:
            type: array
            items: {type: integer, default: 7}
          notes:
            type: object
            additionalProperties:
              type: array
              x-kubernetes-list-type: set
              items: {type: integer}
          rows:
            type: array
            x-kubernetes-list-type: map
            x-kubernetes-list-map-keys: [name, side]
            items:
              type: object
              required: [name]
              properties:
                name: {type: string}
                side: {type: string, default: left}
          source:
            type: object
            properties:
              tap: {type: string}
              tank: {type: string}
            oneOf:
            - required: [tap]
            - required: [tank]
          open:
            type: object
            x-kubernetes-preserve-unknown-fields: true
            properties:
              known: {type: object}
          template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
          spec:
            type: object
            properties:
              replicas: {type: integer}
          status:
            type: object
            default: {}
            properties:
              phase: {type: string, default: New}
---
apiVersion: garden.example.com/v1
kind: Bed
metadata: {name: north}
slots: [1, null]
status: {phase: Old}
---
apiVersion: garden.example.com/v1
kind: Bed
metadata: {name: north}
tags: [a, a, a]
rows:
- {name: a}
- {name: a, side: right}
- {name: a, side: left}
---
apiVersion: garden.example.com/v1
kind: Bed
metadata: {name: north}
source: {}
---
apiVersion: garden.example.com/v1
kind: Bed
metadata: {name: north}
template:
  kind: a b
  metadata:
    name: a/b
    labels: {a: b c}
