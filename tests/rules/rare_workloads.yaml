# Rules that few objects meet.
base:
  apiVersion: v1
  kind: Pod
  metadata: {name: a}
  spec: {containers: [&app {name: app, image: a}]}
cases:
  - name: a tenant's name that is too long
    patch: {spec: {volumes: [{name: a, quobyte: {registry: "a:1", volume: a, tenant: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}}]}}
    errors:
      - spec.volumes[0].quobyte.tenant Required quobyte-tenant
  - name: a claim's name that would be too long
    patch:
      metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa.aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}
      spec:
        volumes:
          - name: scratch
            ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}
    errors:
      - spec.volumes[0].name Invalid ephemeral-claim-name
  - name: a trust bundle by neither name nor signer
    gates: {ClusterTrustBundleProjection: true}
    patch: {spec: {volumes: [{name: a, projected: {sources: [{clusterTrustBundle: {path: a}}]}}]}}
    errors:
      - spec.volumes[0].projected.sources[0].clusterTrustBundle Required trust-bundle-one-choice
  - name: a trust bundle by name, with a selector
    gates: {ClusterTrustBundleProjection: true}
    patch: {spec: {volumes: [{name: a, projected: {sources: [{clusterTrustBundle: {path: a, name: a, labelSelector: {}}}]}}]}}
    errors:
      - spec.volumes[0].projected.sources[0].clusterTrustBundle.labelSelector Invalid trust-bundle-selector
  - name: a certificate's annotation with no domain
    release: "1.35"
    gates: {PodCertificateRequest: true}
    patch:
      spec:
        volumes:
          - name: a
            projected: {sources: [{podCertificate: {signerName: example.com/a, keyType: ED25519, keyPath: a, userAnnotations: {a: b}}}]}
    errors:
      - spec.volumes[0].projected.sources[0].podCertificate.userAnnotations Invalid certificate-annotation-domain
  - name: an HTTP2 probe of another host
    release: "1.37"
    gates: {H2CContainerProbe: true}
    patch: {spec: {containers: [{<<: *app, livenessProbe: {httpGet: {port: 80, protocol: HTTP2, host: a}}}]}}
    errors:
      - spec.containers[0].livenessProbe.httpGet.host Invalid http2-host
  - name: options for an image volume
    release: "1.37"
    gates: {VolumeBindMountOptions: true}
    patch:
      spec:
        volumes: &image [{name: a, image: {reference: a}}]
        containers: [{<<: *app, volumeMounts: [{name: a, mountPath: /a, bindMountOptions: [noexec]}]}]
    errors:
      - spec.containers[0].volumeMounts[0].bindMountOptions Invalid image-volume-options
  - name: a part of an image volume, in 1.32
    release: "1.32"
    gates: {ImageVolume: true}
    patch: {spec: {volumes: *image, containers: [{<<: *app, volumeMounts: [{name: a, mountPath: /a, subPath: a}]}]}}
    errors:
      - spec.containers[0].volumeMounts[0].subPath Invalid image-volume-sub-path
  - name: a resize policy for an init container, in 1.32
    release: "1.32"
    gates: {InPlacePodVerticalScaling: true}
    patch: {spec: {initContainers: [{name: a, image: a, resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]}]}}
    errors:
      - spec.initContainers[0].resizePolicy Invalid init-resize-policy
  - name: a responder twice
    release: "1.37"
    gates: {EvictionRequestAPI: true}
    patch: {spec: {evictionResponders: [&responder {name: example.com/a, priority: 1000}, *responder]}}
    errors:
      - spec.evictionResponders[1] Duplicate responder-repeated
  - name: a group with no name
    release: "1.36"
    gates: {GenericWorkload: true}
    patch: {spec: {schedulingGroup: {}}}
    errors:
      - spec.schedulingGroup.podGroupName Invalid scheduling-group-name
  - name: a group and responders
    release: "1.37"
    gates: {GenericWorkload: true, EvictionRequestAPI: true}
    patch: {spec: {schedulingGroup: {podGroupName: a}, evictionResponders: [*responder]}}
    errors:
      - spec.schedulingGroup Forbidden scheduling-group-responders
  - name: a stop signal for no system
    gates: {ContainerStopSignals: true}
    patch: {spec: {containers: [{<<: *app, lifecycle: {stopSignal: SIGTERM}}]}}
    errors:
      - spec.containers[0].lifecycle.stopSignal Forbidden stop-signal-needs-os
  - name: two controllers
    patch:
      metadata:
        ownerReferences: [&owner {apiVersion: v1, kind: Node, name: a, uid: a, controller: true}, {<<: *owner, uid: b}]
    errors:
      - metadata.ownerReferences Invalid owner-one-controller
---
base:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: a}
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: app, image: a}]}}}
cases:
  - name: more failures than indexes
    patch: {spec: {completionMode: Indexed, completions: 2, backoffLimitPerIndex: 1, maxFailedIndexes: 3}}
    errors:
      - spec.maxFailedIndexes Invalid job-above-completions
  - name: indexes with no count
    patch: {spec: {completionMode: Indexed, parallelism: 2}}
    errors:
      - spec.completions Required job-indexed-completions
  - name: disrupted as one, with no gang
    release: "1.37"
    gates: &scheduled {WorkloadWithJob: true}
    patch: {spec: {scheduling: {schedulingPolicy: {basic: {}}, disruptionMode: {all: {}}}}}
    errors:
      - spec.scheduling.disruptionMode Invalid job-disruption-needs-gang
  - name: a gang in place of none
    release: "1.37"
    gates: *scheduled
    previous: {spec: {scheduling: {schedulingPolicy: {basic: {}}}}}
    patch: {spec: {scheduling: {schedulingPolicy: {gang: {minCount: 1}}}}}
    errors:
      - spec.scheduling.schedulingPolicy Invalid job-scheduling-policy-fixed
  - name: a manager's name that is too long
    patch: {spec: {managedBy: example.com/aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}}
    errors:
      - spec.managedBy TooLong too-long
---
base: {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{name: a, port: 80}]}}
cases:
  - name: external addresses, in 1.36
    release: "1.36"
    patch: {spec: {externalIPs: [192.0.2.1]}}
    warnings: [service-external-ips]
  - name: a family twice
    patch: {spec: {ipFamilyPolicy: PreferDualStack, ipFamilies: [IPv4, IPv4]}}
    errors:
      - spec.ipFamilies[1] Duplicate service-family-repeated
  - name: headless, with an address
    patch: {spec: {ipFamilyPolicy: PreferDualStack, clusterIP: None, clusterIPs: [None, 10.96.0.9]}}
    errors:
      - spec.clusterIPs Invalid service-headless-alone
  - name: two addresses of one family
    patch: {spec: {ipFamilyPolicy: PreferDualStack, clusterIP: 10.96.0.8, clusterIPs: [10.96.0.8, 10.96.0.9]}}
    errors:
      - spec.clusterIPs Invalid service-one-ip-per-family
  - name: a family is dropped while it is dual-stack
    previous: {spec: {ipFamilyPolicy: RequireDualStack, ipFamilies: [IPv4, IPv6]}}
    patch: {spec: {ipFamilyPolicy: RequireDualStack, ipFamilies: [IPv4]}}
    errors:
      - spec.ipFamilyPolicy Invalid service-needs-single-stack
  - name: two ports of one name
    patch: {spec: {ports: [{name: a, port: 80}, {name: a, port: 81}]}}
    errors:
      - spec.ports[1].name Duplicate service-port-name-repeated
  - name: PreferClose, in 1.35
    release: "1.35"
    patch: {spec: {trafficDistribution: PreferClose}}
    warnings: [service-prefer-close]
  - name: the older annotation for topology
    patch: {metadata: {annotations: {service.kubernetes.io/topology-aware-hints: auto}}}
    warnings: [service-topology-hints]
