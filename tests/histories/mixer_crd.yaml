# Every list, map and struct type that a CRD can have, in two versions.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: mixers.histories.example.com}
spec:
  group: histories.example.com
  scope: Namespaced
  names: {kind: Mixer, plural: mixers}
  versions:
  - name: v1
    served: true
    storage: true
    subresources:
      status: {}
    schema: &schema
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            properties:
              size: {type: integer, default: 1, minimum: 0}
              note: {type: string, nullable: true}
              when: {type: string, format: date-time}
              share: {x-kubernetes-int-or-string: true}
              tags:
                type: array
                items: {type: string}
                x-kubernetes-list-type: set
              args:
                type: array
                items: {type: string}
              steps:
                type: array
                items:
                  type: object
                  properties:
                    name: {type: string}
                    run: {type: string}
              ports:
                type: array
                items:
                  type: object
                  properties:
                    port: {type: integer}
                    protocol: {type: string, default: TCP}
                    name: {type: string}
                    hosts:
                      type: array
                      items: {type: string}
                      x-kubernetes-list-type: set
                    limits:
                      type: object
                      properties:
                        rate: {type: integer}
                        burst: {type: integer, default: 5}
                  required: [port]
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [protocol, port]
              env:
                type: object
                additionalProperties: {type: string}
              selector:
                type: object
                additionalProperties: {type: string}
                x-kubernetes-map-type: atomic
              target:
                type: object
                properties:
                  name: {type: string}
                  kind: {type: string, default: Service}
                x-kubernetes-map-type: atomic
              zones:
                type: object
                additionalProperties:
                  type: object
                  properties:
                    weight: {type: integer}
                    drained: {type: boolean}
              tuning:
                type: object
                properties:
                  cache:
                    type: object
                    properties:
                      bytes: {type: integer}
                      mode: {type: string, default: lru}
                  threads: {type: integer}
              values: {x-kubernetes-preserve-unknown-fields: true}
              extra:
                type: object
                properties:
                  known:
                    type: object
                    properties:
                      a: {type: string}
                x-kubernetes-preserve-unknown-fields: true
              template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
          status:
            type: object
            properties:
              phase: {type: string}
              conditions:
                type: array
                items:
                  type: object
                  properties:
                    type: {type: string}
                    status: {type: string}
                  required: [type]
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [type]
  - name: v2
    served: true
    storage: false
    subresources:
      status: {}
    schema: *schema
