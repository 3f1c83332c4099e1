base: {apiVersion: v1, kind: Endpoints, metadata: {name: db}}
cases:
  - name: Endpoints defaults
    patch: {subsets: [{addresses: [{ip: 10.0.0.1}], ports: [{port: 1}]}]}
    warnings: [api-deprecated]
    stored: {subsets.0.ports.0.protocol: TCP}
  - name: subset without addresses or names
    patch: {subsets: [{ports: [{port: 1}, {name: b}]}]}
    errors: ["subsets[0] Required endpoints-no-address", "subsets[0].ports[0].name Required port-name-required", "subsets[0].ports[1].port Invalid range"]
  - name: link-local address
    patch: {subsets: [{notReadyAddresses: [{ip: 169.254.0.1, hostname: A, nodeName: ""}]}]}
    errors:
      - subsets[0].notReadyAddresses[0].hostname Invalid dns-label
      - subsets[0].notReadyAddresses[0].ip Invalid ip-unreachable
      - subsets[0].notReadyAddresses[0].nodeName Invalid dns-subdomain
---
base: {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: db}, addressType: IPv4}
cases:
  - name: EndpointSlice defaults
    patch: {ports: [{}], endpoints: [{addresses: [10.0.0.1], deprecatedTopology: {a: b}}]}
    stored: {ports.0: {name: "", protocol: TCP}, endpoints.0.deprecatedTopology: null}
  - name: two unnamed ports
    patch: {ports: [{}, {}]}
    errors: ["ports[1].name Duplicate endpoint-port-name-repeated"]
  - name: address of another type
    patch: {endpoints: [{addresses: ["2001:db8::1"]}, {}]}
    errors: ["endpoints[0].addresses Invalid endpoint-address-type", "endpoints[1].addresses Required required"]
  - name: IPv6 is canonical
    patch: {addressType: IPv6, endpoints: [{addresses: ["2001:DB8::1"]}]}
    errors: ["endpoints[0].addresses[0] Invalid ip-canonical"]
  - name: FQDN
    patch: {addressType: FQDN, endpoints: [{addresses: [db.example.com]}]}
    warnings: [endpoint-slice-fqdn]
  - name: repeated hints
    patch: {endpoints: [{addresses: [10.0.0.1], hints: {forZones: [{name: a}, {name: a}], forNodes: [{}]}}]}
    errors: ["endpoints[0].hints.forNodes[0].name Invalid dns-subdomain", "endpoints[0].hints.forZones[1].name Duplicate endpoint-hint-repeated"]
  - name: type changed
    previous: {}
    patch: {addressType: IPv6}
    errors: [addressType Invalid immutable]
  - name: slice labels count as a change
    previous: {}
    patch: {metadata: {labels: {a: b}}}
    stored: {metadata.generation: 2}
---
base:
  apiVersion: networking.k8s.io/v1
  kind: Ingress
  metadata: {name: web}
  spec: {defaultBackend: {service: {name: web, port: {number: 80}}}}
cases:
  - name: no route
    patch: {spec: {defaultBackend: null}}
    errors: [spec Invalid ingress-no-route]
  - name: port twice
    patch: {spec: {defaultBackend: {service: {port: {name: http}}}}}
    errors: [spec.defaultBackend Invalid ingress-backend-port]
  - name: two backends
    patch: {spec: {defaultBackend: {resource: {kind: Bucket, name: b}}}}
    errors: [spec.defaultBackend Invalid ingress-backend]
  - name: hosts
    patch:
      spec: {rules: [{host: '*.example.com'}, {host: 10.0.0.1}, {host: a.*.com}], tls: [{hosts: [''], secretName: A}]}
    errors:
      - spec.rules[1].host Invalid ingress-host-address
      - spec.rules[2].host Invalid wildcard-host
      - spec.tls[0].hosts[0] Invalid dns-subdomain
      - spec.tls[0].secretName Invalid dns-subdomain
  - name: paths
    patch:
      spec:
        rules: [{http: {paths: [{path: /a}, {path: /a/../b, pathType: Exact}, {pathType: ImplementationSpecific}]}}]
    errors:
      - spec.rules[0].http.paths[0].pathType Required ingress-path-type
      - spec.rules[0].http.paths[1].backend Invalid ingress-backend
      - spec.rules[0].http.paths[1].path Invalid ingress-path
      - spec.rules[0].http.paths[2].backend Invalid ingress-backend
  - name: class annotation
    patch: {metadata: {annotations: {kubernetes.io/ingress.class: a}}}
    warnings: [ingress-class-annotation]
  - name: two classes
    patch: {metadata: {annotations: {kubernetes.io/ingress.class: a}}, spec: {ingressClassName: b}}
    errors: [annotations.kubernetes.io/ingress.class Invalid ingress-class-conflict]
  - name: two classes in an update
    previous: {}
    patch: {metadata: {annotations: {kubernetes.io/ingress.class: a}}, spec: {ingressClassName: b}}
  - name: bad secret name that was stored
    previous: {metadata: {uid: "1"}, spec: {tls: [{secretName: B}]}}
    patch: {spec: {tls: [{secretName: A}]}}
---
base:
  apiVersion: networking.k8s.io/v1
  kind: IngressClass
  metadata: {name: edge}
  spec: {controller: example.com/edge}
cases:
  - name: IngressClass defaults
    patch: {spec: {parameters: {kind: Config, name: a}}}
    stored: {spec.parameters.scope: Cluster}
  - name: namespace without the scope
    patch: {spec: {parameters: {kind: Config, name: a, namespace: b}}}
    errors: [spec.parameters.namespace Forbidden ingress-class-scope]
  - name: scope without a namespace
    patch: {spec: {parameters: {scope: Namespace}}}
    errors: [spec.parameters.kind Required required, spec.parameters.name Required required, spec.parameters.namespace Required ingress-class-scope]
  - name: controller changed
    previous: {}
    patch: {spec: {controller: example.com/other}}
    errors: [spec.controller Invalid immutable]
---
base: {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: web}}
cases:
  - name: NetworkPolicy defaults
    patch: {spec: {egress: [{ports: [{}]}]}}
    stored: {spec.policyTypes: [Ingress, Egress], spec.egress.0.ports.0.protocol: TCP}
  - name: port ranges
    patch: {spec: {ingress: [{ports: [{port: 2, endPort: 1}, {port: http, endPort: 9}, {endPort: 9}, {port: 0}]}]}}
    errors:
      - spec.ingress[0].ports[0].endPort Invalid network-policy-port-range
      - spec.ingress[0].ports[1].endPort Invalid network-policy-port-range
      - spec.ingress[0].ports[2].endPort Invalid network-policy-port-range
      - spec.ingress[0].ports[3].port Invalid range
  - name: peers
    patch: {spec: {ingress: [{from: [{}, {podSelector: {}, ipBlock: {}}]}]}}
    errors:
      - spec.ingress[0].from[0] Required network-policy-peer
      - spec.ingress[0].from[1] Forbidden network-policy-peer
      - spec.ingress[0].from[1].ipBlock.cidr Required required
  - name: exceptions
    patch:
      spec: {egress: [{to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16, 10.0.0.0/8, 11.0.0.0/16, '::/64']}}]}]}
    errors:
      - spec.egress[0].to[0].ipBlock.except[1] Invalid network-policy-except
      - spec.egress[0].to[0].ipBlock.except[2] Invalid network-policy-except
      - spec.egress[0].to[0].ipBlock.except[3] Invalid network-policy-except
  - name: leading zeros
    patch: {spec: {egress: [{to: [{ipBlock: {cidr: 010.0.0.0/8}}]}]}}
    warnings: [cidr-not-canonical]
  - name: prefix checked in an update
    previous: {}
    patch: {metadata: {generateName: "*"}}
    errors: [metadata.generateName Invalid dns-subdomain]
  - name: three types
    patch: {spec: {policyTypes: [Ingress, Egress, Both]}}
    errors: [spec.policyTypes Invalid network-policy-types]
---
base:
  apiVersion: networking.k8s.io/v1
  kind: IPAddress
  metadata: {name: 192.0.2.77}
  spec: {parentRef: {resource: services, name: a}}
cases:
  - name: name is canonical
    patch: {metadata: {name: "2001:DB8::1"}}
    errors: [metadata.name Invalid ip-canonical]
  - name: no parent
    patch: {spec: {parentRef: null}}
    errors: [spec.parentRef Required required]
  - name: parent changed
    previous: {}
    patch: {spec: {parentRef: {name: b}}}
    errors: [spec.parentRef Invalid immutable]
  - name: beta version
    release: "1.32"
    patch: {apiVersion: networking.k8s.io/v1beta1, spec: {parentRef: {name: a/b}}}
    errors: [spec.parentRef.name Invalid path-segment]
---
base: {apiVersion: networking.k8s.io/v1, kind: ServiceCIDR, metadata: {name: extra}, spec: {cidrs: [10.200.0.0/16]}}
cases:
  - name: one family twice
    patch: {spec: {cidrs: [10.200.0.1/16, 10.201.0.0/16]}}
    errors: [spec.cidrs Invalid service-cidr-one-per-family, "spec.cidrs[0] Invalid cidr-canonical"]
  - name: no ranges
    patch: {spec: {cidrs: []}}
    errors: [spec.cidrs Required required]
  - name: second family added
    previous: {}
    patch: {spec: {cidrs: [10.200.0.0/16, "2001:db8::/112"]}}
  - name: range changed
    previous: {}
    patch: {spec: {cidrs: [10.201.0.0/16]}}
    errors: ["spec.cidrs[0] Invalid immutable"]
  - name: ranges removed
    previous: {}
    patch: {spec: {cidrs: null}}
    errors: [spec.cidrs Invalid immutable]
