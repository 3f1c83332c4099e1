apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: valves.garden.example.com}
spec:
  group: garden.example.com
  scope: Namespaced
  names: {kind: Valve, plural: valves}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          size:
            type: integer
            maximum: 9
            x-kubernetes-validations:
            - {rule: self != 5}
          mode:
            type: string
            enum: [drip]
          limits:
            type: object
            additionalProperties:
              type: integer
              x-kubernetes-validations:
              - {rule: 6 / self > 0}
            x-kubernetes-validations:
            - {rule: '!(''x'' in self)', reason: FieldValueForbidden, fieldPath: '[''x'']'}
          serial:
            type: string
            x-kubernetes-validations:
            - {rule: oldSelf.hasValue() || self == 'new', optionalOldSelf: true}
          rows:
            type: array
            maxItems: 4
            x-kubernetes-list-type: map
            x-kubernetes-list-map-keys: [name]
            items:
              type: object
              required: [name]
              properties:
                name: {type: string}
                age:
                  type: integer
                  x-kubernetes-validations:
                  - {rule: self >= oldSelf}
---
apiVersion: garden.example.com/v1
kind: Valve
metadata: {name: north}
limits: {x: 1}
---
apiVersion: garden.example.com/v1
kind: Valve
metadata: {name: north}
serial: old
---
apiVersion: garden.example.com/v1
kind: Valve
metadata: {name: north}
rows:
- {name: b, age: 2}
- {name: a, age: 3}
