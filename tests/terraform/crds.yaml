apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: httpwidgets.my-shop.example.com}
spec:
  group: my-shop.example.com
  scope: Namespaced
  names: {kind: HTTPWidget, plural: httpwidgets}
  versions:
    - {name: v1alpha1, served: false, storage: false, schema: {openAPIV3Schema: {type: object}}}
    - name: v1beta1
      served: true
      storage: false
      deprecated: true
      schema: {openAPIV3Schema: {type: object, x-kubernetes-preserve-unknown-fields: true}}
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            count: {type: integer}
            yaml: {type: string}
            api_version: {type: string}
            spec:
              type: object
              x-kubernetes-validations:
                - {rule: "!has(self.ratio) || has(self.logLevel)", message: a ratio needs a level}
              properties:
                logLevel: {type: integer, maximum: 5, description: How much to say.}
                ratio: {type: number}
                big: {type: integer, format: int64}
                maxSize: {type: string}
                max_size: {type: string}
                port: {x-kubernetes-int-or-string: true}
                nothing: {type: object}
                helmValues: {type: object, x-kubernetes-preserve-unknown-fields: true}
                matrix: {type: array, items: {type: array, items: {type: integer}}}
                partlyOpen:
                  type: object
                  x-kubernetes-preserve-unknown-fields: true
                  properties: {knownField: {type: string}}
                byName:
                  type: object
                  additionalProperties:
                    type: object
                    required: [hostName]
                    properties: {hostName: {type: string}, someWeight: {type: integer, minimum: 1}}
                either:
                  type: object
                  properties: {small: {type: integer}, reason: {type: string}}
                  anyOf:
                    - properties: {small: {maximum: 1}}
                    - required: [reason]
                backEnds:
                  type: array
                  items:
                    type: object
                    properties:
                      targetPort: {x-kubernetes-int-or-string: true}
                      hostName: {type: string}
                      someWeight: {type: integer, minimum: 1}
                      isReady: {type: boolean}
                      extraArgs: {x-kubernetes-preserve-unknown-fields: true}
---
# Its data source would have the same name.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: httpwidgets.my.shop.example.com}
spec:
  group: my.shop.example.com
  scope: Cluster
  names: {kind: HTTPWidget, plural: httpwidgets}
  versions:
    - {name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}
