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
  - name: defaults
    patch: {}
    stored:
      spec.names.singular: pump
      spec.names.listKind: PumpList
      spec.conversion.strategy: None
      status.storedVersions: [v1]
  - name: name is not plural and group
    patch: {metadata: {name: pump.garden.example.com}}
    errors: [metadata.name Invalid crd-name]
  - name: group without a dot
    patch: {metadata: {name: pumps.garden}, spec: {group: garden}}
    errors: [spec.group Invalid crd-group]
  - name: protected group
    patch: {metadata: {name: pumps.garden.k8s.io}, spec: {group: garden.k8s.io}}
    errors: ['metadata.annotations[api-approved.kubernetes.io] Required crd-api-approval']
  - name: protected group with a bad approval
    patch:
      metadata:
        name: pumps.garden.k8s.io
        annotations: {api-approved.kubernetes.io: soon}
      spec: {group: garden.k8s.io}
    errors: ['metadata.annotations[api-approved.kubernetes.io] Invalid crd-api-approval']
  - name: protected group with a waiver
    patch:
      metadata:
        name: pumps.garden.k8s.io
        annotations: {api-approved.kubernetes.io: unapproved}
      spec: {group: garden.k8s.io}
  - name: bad names
    patch: {spec: {scope: Global, names: {listKind: Pump, shortNames: [P], categories: [1a]}}}
    errors:
      - spec.names.categories[0] Invalid dns-1035-label
      - spec.names.listKind Invalid crd-list-kind
      - spec.names.shortNames[0] Invalid dns-1035-label
      - spec.scope NotSupported allowed-values
  - name: no kind
    patch: {spec: {names: {kind: null}}}
    errors: [spec.names.kind Required required, spec.names.listKind Required required, spec.names.singular Required required]
  - name: no versions
    patch: {spec: {versions: []}}
    errors: [spec.versions Invalid crd-storage-version, status.storedVersions Invalid crd-storage-version]
  - name: bad first version name
    patch: {spec: {versions: [{name: V1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
    errors: [spec.version Invalid dns-1035-label, 'spec.versions[0].name Invalid dns-1035-label']
  - name: repeated version
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema: {type: object}
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema: {type: object}
    errors: [spec.versions Invalid crd-storage-version, spec.versions Invalid crd-version-repeated, status.storedVersions Invalid crd-storage-version]
  - name: no schema
    patch: {spec: {versions: [{name: v1, served: true, storage: true}]}}
    errors: ['spec.versions[0].schema.openAPIV3Schema Required crd-schema-required']
  - name: warning without deprecation
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema: {type: object}
          deprecationWarning: old
    errors: ['spec.versions[0].deprecationWarning Invalid crd-deprecation-warning']
  - name: warning with a line break
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema: {type: object}
          deprecated: true
          deprecationWarning: 'a
      
            b'
    errors: ['spec.versions[0].deprecationWarning Invalid crd-deprecation-warning']
  - name: shared schema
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
                spec: {}
        - name: v2
          served: true
          storage: false
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec: {}
    errors: ['spec.validation.openAPIV3Schema.properties[spec].type Required crd-type-required']
  - name: schemas that differ
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema: {type: object}
        - name: v2
          served: true
          storage: false
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec: {}
    errors: ['spec.versions[1].schema.openAPIV3Schema.properties[spec].type Required crd-type-required']
  - name: printer column
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema: {type: object}
          additionalPrinterColumns:
          - {type: text, format: big, jsonPath: spec}
    errors:
      - spec.additionalPrinterColumns[0].JSONPath Invalid crd-column
      - spec.additionalPrinterColumns[0].format Invalid crd-column
      - spec.additionalPrinterColumns[0].name Required required
      - spec.additionalPrinterColumns[0].type Invalid crd-column
  - name: scale paths
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema: {type: object}
          subresources:
            scale: {specReplicasPath: .status.n, labelSelectorPath: .metadata.labels}
    errors:
      - spec.subresources.scale.labelSelectorPath Invalid crd-scale-path
      - spec.subresources.scale.specReplicasPath Invalid crd-scale-path
      - spec.subresources.scale.statusReplicasPath Required required
  - name: root keyword with status
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: true
          schema:
            openAPIV3Schema: {type: object, minProperties: 1}
          subresources:
            status: {}
    errors: [spec.validation.openAPIV3Schema Invalid crd-root-keyword]
  - name: selectable fields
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
                spec: {type: string}
          selectableFields:
          - {jsonPath: .spec}
          - {jsonPath: .spec}
          - {jsonPath: .other}
    errors: ['spec.selectableFields[1].jsonPath Duplicate crd-selectable-field', 'spec.selectableFields[2].jsonPath Invalid crd-selectable-field']
  - name: selectable fields that differ under one schema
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
                spec: {type: string}
          selectableFields:
          - {jsonPath: .spec}
        - name: v2
          served: true
          storage: false
          schema:
            openAPIV3Schema:
              type: object
              properties:
                spec: {type: string}
    errors: ['spec.versions[0].selectableFields Invalid crd-selectable-field']
  - name: preserveUnknownFields
    patch: {spec: {preserveUnknownFields: true}}
    errors: [spec.preserveUnknownFields Invalid crd-preserve-unknown-fields]
  - name: webhook strategy alone
    patch: {spec: {conversion: {strategy: Webhook}}}
    errors: [spec.conversion.conversionReviewVersions Required crd-conversion-webhook, spec.conversion.webhookClientConfig Required crd-conversion-webhook]
  - name: webhook without the strategy
    patch: {spec: {conversion: {strategy: None, webhook: {clientConfig: {}, conversionReviewVersions: [v1]}}}}
    errors: [spec.conversion.conversionReviewVersions Forbidden crd-conversion-webhook, spec.conversion.webhookClientConfig Forbidden crd-conversion-webhook]
  - name: webhook service
    patch:
      spec:
        conversion:
          strategy: Webhook
          webhook:
            clientConfig:
              service: {name: a, path: x, port: 0}
            conversionReviewVersions: [v2, v2]
    errors:
      - spec.conversion.conversionReviewVersions Invalid crd-review-version
      - spec.conversion.conversionReviewVersions[1] Invalid crd-review-version
      - spec.conversion.webhookClientConfig.service.name Required webhook-service
      - spec.conversion.webhookClientConfig.service.path Invalid webhook-path
      - spec.conversion.webhookClientConfig.service.port Invalid range
  - name: webhook over http
    patch:
      spec:
        conversion:
          strategy: Webhook
          webhook:
            clientConfig: {url: 'http://hook.example.com'}
            conversionReviewVersions: [v1]
    errors: [spec.conversion.webhookClientConfig.url Invalid webhook-url]
  - name: changed scope and kind
    patch: {spec: {scope: Cluster, names: {kind: Tap}}}
    previous: {}
    errors: [spec.names.kind Invalid immutable, spec.scope Invalid immutable]
  - name: stored version removed
    patch: {spec: {versions: [{name: v2, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]}}
    previous: {}
    errors: ['status.storedVersions[0] Invalid crd-stored-version-removed']
  - name: new storage version
    patch:
      spec:
        versions:
        - name: v1
          served: true
          storage: false
          schema:
            openAPIV3Schema: {type: object}
        - name: v2
          served: true
          storage: true
          schema:
            openAPIV3Schema: {type: object}
    previous: {}
    stored: {status.storedVersions: [v1, v2], metadata.generation: 2}
---
base:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: widgets.example.com}
  spec:
    group: example.com
    scope: Namespaced
    names: {plural: widgets, kind: Widget}
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object, properties: {size: {type: integer, default: 1}}}}}]
cases:
  - name: defaults where unknown fields are preserved
    patch: {spec: {preserveUnknownFields: true}}
    errors: [spec.preserveUnknownFields Invalid crd-preserve-unknown-fields]
  - name: a group of Kubernetes without approval
    patch: {metadata: {name: widgets.example.k8s.io}, spec: {group: example.k8s.io}}
    errors: ['metadata.annotations[api-approved.kubernetes.io] Required crd-api-approval']
  - name: an approval that is no URL
    patch: {metadata: {name: widgets.example.k8s.io, annotations: {api-approved.kubernetes.io: 'sure'}}, spec: {group: example.k8s.io}}
    errors: ['metadata.annotations[api-approved.kubernetes.io] Invalid crd-api-approval']
---
base:
  apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: valves.garden.example.com}
  spec:
    group: garden.example.com
    scope: Namespaced
    names: {kind: Valve, plural: valves}
    versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
previous:
  status: {storedVersions: [v1], conditions: [{type: Established, status: 'True'}]}
cases:
  - name: an established CRD gets a webhook with no bundle
    patch:
      spec:
        conversion:
          strategy: Webhook
          webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: a, name: b}}}
  - name: an established CRD gets a bundle with no certificate
    patch:
      spec:
        conversion:
          strategy: Webhook
          webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: a, name: b}, caBundle: Cg==}}
    errors: [spec.conversion.webhookClientConfig.caBundle Invalid crd-ca-bundle]
