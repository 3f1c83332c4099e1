base: {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}}
cases:
  - name: defaults
    warnings: []
    stored: {spec.ports.0.targetPort: 80, spec.ipFamilies: [IPv4], spec.ipFamilyPolicy: SingleStack}
  - name: name with a digit first
    patch: {metadata: {name: 1web}}
    errors: [metadata.name Invalid dns-1035-label]
  - name: name with a digit first in 1.36
    release: "1.36"
    patch: {metadata: {name: 1web}}
  - name: no ports
    patch: {spec: {ports: null}}
    errors: [spec.ports Required required]
  - name: headless without a selector
    patch: {spec: {clusterIP: None, selector: null, ports: null}}
    stored: {spec.clusterIPs: [None], spec.ipFamilies: [IPv4, IPv6]}
  - name: headless NodePort
    patch: {spec: {clusterIP: None, type: NodePort}}
    errors: ["spec.clusterIPs[0] Invalid service-headless-type"]
  - name: headless with affinity
    patch: {spec: {clusterIP: None, sessionAffinity: ClientIP}}
    warnings: [service-field-ignored]
  - name: a bad cluster IP hides the rest
    patch: {spec: {clusterIP: x, ports: null}}
    errors: ["spec.clusterIPs[0] Invalid ip-address"]
  - name: clusterIPs alone
    patch: {spec: {clusterIPs: [10.96.9.9]}}
    errors: [spec.clusterIPs Invalid service-cluster-ip-first]
  - name: address of another family
    patch: {spec: {clusterIP: 10.96.9.9, ipFamilies: [IPv6]}}
    errors: ["spec.clusterIPs[0] Invalid service-ip-family"]
  - name: two families in one stack
    patch: {spec: {ipFamilies: [IPv4, IPv6]}}
    errors: [spec.ipFamilyPolicy Invalid service-needs-dual-stack]
  - name: the cluster may have two stacks
    patch: {spec: {ipFamilyPolicy: RequireDualStack}}
    stored: {spec.ipFamilies: [IPv4, IPv6]}
  - name: repeated port
    patch: {spec: {type: NodePort, ports: [{port: 80}, {port: 80}]}}
    errors:
      - spec.ports[0].name Required port-name-required
      - spec.ports[1] Duplicate service-port-repeated
      - spec.ports[1].name Required port-name-required
      - spec.ports[1].nodePort Duplicate service-node-port-repeated
  - name: one node port for two protocols
    patch: {spec: {type: NodePort, ports: [{name: a, port: 53}, {name: b, port: 53, protocol: UDP, nodePort: 30753}]}}
    stored: {spec.ports.0.nodePort: 30753}
  - name: one node port for two ports
    patch: {spec: {type: NodePort, ports: [{name: a, port: 53, nodePort: 30753}, {name: b, port: 54, nodePort: 30753}]}}
    errors: ["spec.ports[1].nodePort Invalid service-node-port-taken"]
  - name: impossible node port
    patch: {spec: {type: NodePort, ports: [{port: 80, nodePort: 70000}]}}
    warnings: [advice-node-port-range]
  - name: bad port
    patch: {spec: {ports: [{port: 0, nodePort: 30753, protocol: HTTP, appProtocol: ""}]}}
    errors:
      - spec.ports[0].appProtocol Invalid qualified-name
      - spec.ports[0].nodePort Forbidden service-needs-node-port
      - spec.ports[0].port Invalid range
      - spec.ports[0].protocol NotSupported allowed-values
      - spec.ports[0].targetPort Invalid range
  - name: fields of a LoadBalancer
    patch:
      spec:
        loadBalancerClass: a
        loadBalancerSourceRanges: [x]
        externalTrafficPolicy: Local
        healthCheckNodePort: 30753
    errors:
      - spec.LoadBalancerSourceRanges Forbidden service-needs-load-balancer
      - spec.LoadBalancerSourceRanges[0] Invalid cidr
      - spec.externalTrafficPolicy Invalid service-no-external-traffic
      - spec.healthCheckNodePort Invalid service-no-health-check
      - spec.loadBalancerClass Forbidden service-needs-load-balancer
  - name: ranges in the annotation
    patch:
      metadata: {annotations: {service.beta.kubernetes.io/load-balancer-source-ranges: '10.0.0.0/8, x'}}
      spec: {type: LoadBalancer}
    errors: ["metadata.annotations[service.beta.kubernetes.io/load-balancer-source-ranges] Invalid cidr"]
  - name: host bits
    patch: {spec: {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.1/8]}}
    warnings: [cidr-not-canonical]
  - name: host bits in 1.36
    release: "1.36"
    patch: {spec: {type: LoadBalancer, loadBalancerSourceRanges: [10.0.0.1/8]}}
    errors: ["spec.LoadBalancerSourceRanges[0] Invalid cidr-ambiguous"]
  - name: loopback external IP
    patch: {spec: {externalIPs: [127.0.0.1]}}
    errors: ["spec.externalIPs[0] Invalid ip-unreachable"]
  - name: external name with a final dot
    patch: {spec: {type: ExternalName, externalName: example.com., internalTrafficPolicy: Local}}
    stored: {spec.internalTrafficPolicy: null}
  - name: external name with an address
    patch: {spec: {type: ExternalName, clusterIP: None, ipFamilyPolicy: SingleStack}}
    errors: [spec.clusterIPs Forbidden service-external-name-only, spec.externalName Required service-external-name, spec.ipFamilyPolicy Forbidden service-external-name-only]
  - name: long affinity
    patch: {spec: {sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: 86401}}}}
    errors: [spec.sessionAffinityConfig.clientIP.timeoutSeconds Invalid range]
  - name: same node
    patch: {spec: {trafficDistribution: PreferSameNode}}
  - name: same node in 1.33
    release: "1.33"
    patch: {spec: {trafficDistribution: PreferSameNode}}
    errors: [spec.trafficDistribution NotSupported allowed-values]
  - name: topology annotations at odds
    patch:
      metadata:
        annotations: {service.kubernetes.io/topology-mode: Auto, service.kubernetes.io/topology-aware-hints: 'no'}
    errors: ["metadata.annotations[service.kubernetes.io/topology-mode] Invalid service-topology-conflict"]
  - name: allocations are inherited
    previous: {spec: {type: NodePort, clusterIP: 10.96.9.9, ports: [{port: 80, nodePort: 30754}]}}
    patch: {spec: {type: NodePort}}
    stored: {spec.clusterIPs: [10.96.9.9], spec.ports.0.nodePort: 30754}
  - name: cluster IP changed
    previous: {spec: {clusterIP: 10.96.9.10}}
    patch: {spec: {clusterIP: 10.96.9.11}}
    errors: ["spec.clusterIPs[0] Invalid service-cluster-ip-fixed"]
  - name: made headless
    previous: {}
    patch: {spec: {clusterIP: None}}
    errors: ["spec.clusterIPs[0] Invalid service-cluster-ip-fixed"]
  - name: node port let go
    previous: {spec: {type: NodePort, ports: [{port: 80, nodePort: 30755}]}}
    patch: {spec: {ports: [{port: 80, nodePort: 30755}]}}
    stored: {spec.ports.0.nodePort: null}
  - name: address let go
    previous: {spec: {clusterIP: 10.96.9.12}}
    patch: {spec: {type: ExternalName, externalName: a, clusterIP: 10.96.9.12}}
    stored: {spec.clusterIP: null}
  - name: class changed
    previous: {spec: {type: LoadBalancer}}
    patch: {spec: {type: LoadBalancer, loadBalancerClass: a}}
    errors: [spec.loadBalancerClass Invalid immutable]
  - name: health check moved
    previous: {spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30756}}
    patch: {spec: {type: LoadBalancer, externalTrafficPolicy: Local, healthCheckNodePort: 30757}}
    errors: [spec.healthCheckNodePort Forbidden immutable]
