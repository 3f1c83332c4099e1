# Names, types and descriptions that are hard to turn into source code.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.typed.example.com}
spec:
  group: typed.example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets, singular: widget, shortNames: [wd]}
  versions:
  - name: v1alpha1
    served: false
    storage: false
    schema: {openAPIV3Schema: {type: object}}
  - name: v1beta1
    served: true
    storage: false
    schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        description: "A widget.\n\n*/ \"\"\"; raise SystemExit(7) # \\\n+build never\ngo:generate false\n# type: ignore"
        type: object
        required: [spec]
        properties:
          spec:
            description: "What is wanted.\rfunc init() { panic(1) }\u2028\e[2J\0\u202e \\N{x} ends in \""
            type: object
            x-kubernetes-validations:
            - {rule: "!has(self.size) || self.size != 7", message: seven is unlucky}
            properties:
              size: {type: integer, format: int32, minimum: 1, maximum: 9, default: 2, description: How many.}
              ratio: {type: number}
              enabled: {type: boolean}
              started: {type: string, format: date-time}
              mode: {type: string, enum: [Fast, "no", "say \"hi\"\\\n`"]}
              port: {x-kubernetes-int-or-string: true}
              owner: {type: string, nullable: true, default: nobody}
              fooBar: {type: string}
              foo_bar: {type: string}
              foo-bar: {type: string}
              FooBar: {type: string}
              foo_bar_2: {type: string}
              hostIPs: {type: array, items: {type: string, maxLength: 45}}
              class: {type: string}
              from: {type: string}
              func: {type: string}
              self: {type: string}
              type: {type: string}
              list: {type: array, items: {type: integer}}
              int: {type: integer}
              None: {type: string}
              toDict: {type: string}
              attributeMap: {type: string}
              discriminator: {type: string}
              marshalJSON: {type: string}
              additionalFields: {type: string}
              __class__: {type: string}
              3d: {type: boolean}
              "-": {type: string}
              größe: {type: string}
              example.com/zone: {type: string}
              "a\"b`c,d": {type: string}
              empty: {type: object}
              anything: {x-kubernetes-preserve-unknown-fields: true}
              values: {type: object, x-kubernetes-preserve-unknown-fields: true}
              matrix: {type: array, items: {type: array, items: {type: number, nullable: true}}}
              ports: {type: object, additionalProperties: {x-kubernetes-int-or-string: true}}
              partsByName:
                type: object
                additionalProperties:
                  type: array
                  items:
                    description: One part.
                    type: object
                    required: [partName]
                    properties:
                      partName: {type: string}
                      inStock: {type: boolean}
              parts:
                type: object
                properties:
                  byName: {type: object, properties: {sorted: {type: boolean}}}
              plugin:
                type: object
                x-kubernetes-preserve-unknown-fields: true
                properties:
                  pluginName: {type: string}
              template:
                type: object
                x-kubernetes-embedded-resource: true
                x-kubernetes-preserve-unknown-fields: true
