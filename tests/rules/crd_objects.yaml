crd:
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
        subresources: {status: {}, scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}
        schema:
          openAPIV3Schema:
            type: object
            properties:
              word: {type: string, minLength: 2, maxLength: 3, pattern: "^[a-zé]+$"}
              mode: {type: string, enum: [drip, spray], default: drip}
              day: {type: string, format: date}
              count: {type: integer, format: int32, minimum: 0, exclusiveMinimum: true, multipleOf: 2}
              port: {x-kubernetes-int-or-string: true}
              tags: {type: array, maxItems: 3, x-kubernetes-list-type: set, items: {type: string}}
              slots: {type: array, items: {type: integer, default: 7}}
              notes: {type: object, additionalProperties: {type: array, x-kubernetes-list-type: set, items: {type: integer}}}
              rows:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name, side]
                items: {type: object, required: [name], properties: {name: {type: string}, side: {type: string, default: left}}}
              source:
                type: object
                properties: {tap: {type: string}, tank: {type: string}}
                oneOf: [{required: [tap]}, {required: [tank]}]
              open: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: object}}}
              template: {type: object, x-kubernetes-embedded-resource: true, x-kubernetes-preserve-unknown-fields: true}
              spec: {type: object, properties: {replicas: {type: integer}}}
              status: {type: object, default: {}, properties: {phase: {type: string, default: New}}}
base: {apiVersion: garden.example.com/v1, kind: Bed, metadata: {name: north}}
cases:
  - name: defaults
    patch: {slots: [1, null], status: {phase: Old}}
    stored: {mode: drip, slots: [1, 7], status.phase: New, metadata.generation: 1}
  - name: unknown fields
    patch: {wrod: ab, metadata: {lables: {}}, open: {free: 1, known: {a: 1}}}
    errors: [metadata.lables UnknownField unknown-field, open.known.a UnknownField unknown-field, wrod UnknownField unknown-field]
  - name: bad name
    patch: {metadata: {name: North}}
    errors: [metadata.name Invalid dns-subdomain]
  - name: unqualified finalizer
    patch: {metadata: {finalizers: [tidy]}}
    warnings: [finalizer-unqualified]
  - name: length counts characters
    patch: {word: ééé}
  - name: too long
    patch: {word: abcd, tags: [a, b, c, d]}
    errors: [tags TooMany schema-items, word TooLong schema-length]
  - name: pattern and range
    patch: {word: A1, count: 0}
    errors: [count Invalid schema-range, word Invalid schema-pattern]
  - name: types and formats
    patch: {day: monday, port: true, count: 2.5, tags: [null]}
    errors: [count Invalid schema-multiple, count TypeInvalid schema-type, day TypeInvalid schema-format, port TypeInvalid schema-type, 'tags[0] TypeInvalid schema-type']
  - name: enum
    patch: {mode: flood}
    errors: [mode NotSupported schema-enum]
  - name: int32 is not enforced
    patch: {count: 4294967296}
  - name: int32 is enforced later
    patch: {count: 4294967296}
    release: '1.36'
    errors: [<nil> Invalid schema-number-width]
  - name: repeats
    patch: {tags: [a, a, a], rows: [{name: a}, {name: a, side: right}, {name: a, side: left}]}
    errors: ['rows[2] Duplicate list-map-duplicate', 'tags[1] Duplicate list-set-duplicate']
  - name: two ways to write a key
    patch: {notes: {a.b: [1, 1], c: [x]}}
    errors: ['notes.c[0] TypeInvalid schema-type', 'notes[a.b][1] Duplicate list-set-duplicate']
  - name: required
    patch: {rows: [{side: left}]}
    errors: ['rows[0].name Required schema-required']
  - name: no choice matches
    patch: {source: {}}
    errors: [<nil> Invalid schema-one-of, source.tap Required schema-required]
  - name: both choices match
    patch: {source: {tap: a, tank: b}}
    errors: [<nil> Invalid schema-one-of]
  - name: embedded resource
    patch: {template: {kind: a b, metadata: {name: a/b, labels: {a: b c}}}}
    errors:
      - template.apiVersion Required embedded-type-required
      - template.kind Invalid kind-name
      - template.metadata.labels Invalid label-value
      - template.metadata.name Invalid path-segment
  - name: unknown field in embedded metadata
    patch: {template: {apiVersion: v1, kind: Pod, metadata: {nmae: a}}}
    errors: [template.metadata.nmae UnknownField unknown-field]
  - name: negative scale
    patch: {spec: {replicas: -1}}
    errors: [.spec.replicas Invalid scale-replicas]
  - name: changed spec
    patch: {spec: {replicas: 2}}
    previous: {}
    stored: {metadata.generation: 2}
  - name: changed labels and status
    patch: {metadata: {labels: {a: b}}, status: {phase: Old}}
    previous: {}
    stored: {metadata.generation: 1, status.phase: New}
  - name: missing version
    patch: {apiVersion: garden.example.com/v2}
    errors: [apiVersion UnknownKind crd-version-not-served]
---
crd:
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
              size: {type: integer, maximum: 9, x-kubernetes-validations: [{rule: self != 5}]}
              mode: {type: string, enum: [drip]}
              limits:
                type: object
                additionalProperties: {type: integer, x-kubernetes-validations: [{rule: 6 / self > 0}]}
                x-kubernetes-validations: [{rule: "!('x' in self)", reason: FieldValueForbidden, fieldPath: "['x']"}]
              serial: {type: string, x-kubernetes-validations: [{rule: "oldSelf.hasValue() || self == 'new'", optionalOldSelf: true}]}
              rows:
                type: array
                maxItems: 4
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [name]
                items:
                  type: object
                  required: [name]
                  properties: {name: {type: string}, age: {type: integer, x-kubernetes-validations: [{rule: self >= oldSelf}]}}
base: {apiVersion: garden.example.com/v1, kind: Valve, metadata: {name: north}}
cases:
  - name: broken rule beside a range
    patch: {size: 10, limits: {a: 7}}
    errors: ['limits[a] Invalid cel-rule', size Invalid schema-range]
  - name: rules are skipped
    patch: {size: 5, mode: flood}
    errors: [<nil> Invalid cel-rules-skipped, mode NotSupported schema-enum]
  - name: reason and fieldPath
    patch: {limits: {x: 1}}
    errors: ['limits.[x] Forbidden cel-rule']
  - name: evaluation fails
    patch: {limits: {a: 0}}
    errors: ['limits[a] Invalid cel-rule-error']
  - name: optionalOldSelf on a create
    patch: {serial: old}
    errors: [serial Invalid cel-rule]
  - name: optionalOldSelf on an update
    patch: {serial: old}
    previous: {serial: new}
  - name: items pair by key
    patch: {rows: [{name: b, age: 2}, {name: a, age: 3}]}
    previous: {rows: [{name: a, age: 1}, {name: b, age: 3}]}
    errors: ['rows[0].age Invalid cel-rule']
  - name: unchanged keyword failure
    patch: {size: 10}
    previous: {metadata: {uid: stored}, size: 10}
    warnings: []
  - name: changed keyword failure
    patch: {size: 11}
    previous: {metadata: {uid: stored}, size: 10}
    errors: [size Invalid schema-range]
  - name: unchanged broken rule
    patch: {size: 5}
    previous: {metadata: {uid: stored}, size: 5}
    warnings: [cel-rule-ratcheted]
  - name: ratcheting turned off
    patch: {size: 10}
    release: '1.32'
    gates: {CRDValidationRatcheting: false}
    previous: {metadata: {uid: stored}, size: 10}
    errors: [size Invalid schema-range]
