base:
  apiVersion: v1
  kind: PodTemplate
  metadata: {name: rule-case}
  template: {spec: {containers: [{name: app, image: 'app:1'}]}}
cases:
  - name: no defaults of a pod
    patch:
      template:
        spec:
          containers: [{name: a, image: ' a', resources: {limits: {cpu: 1}}, ports: [{containerPort: 80}]}]
          hostNetwork: true
    warnings: []
    stored:
      template.spec.containers.0.resources: {limits: {cpu: '1'}}
      template.spec.containers.0.ports.0.hostPort: null
      template.spec.enableServiceLinks: null
  - name: metadata
    patch:
      template:
        metadata:
          labels: {a b: a}
          annotations:
            kubernetes.io/config.mirror: a
            seccomp.security.alpha.kubernetes.io/pod: x
            scheduler.alpha.kubernetes.io/tolerations: '[{}]'
    errors:
      - template.annotations.scheduler.alpha.kubernetes.io/tolerations[0].operator Invalid toleration-no-key
      - template.annotations.seccomp.security.alpha.kubernetes.io/pod Invalid profile-annotation
      - template.annotations[kubernetes.io/config.mirror] Invalid mirror-needs-node
      - template.labels Invalid qualified-name
  - name: negative grace period
    patch: {template: {spec: {terminationGracePeriodSeconds: -1}}}
    warnings: [negative-grace-period]
  - name: AppArmor annotation
    patch: {template: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}}}}
    warnings: [deprecated-annotation]
  - name: annotations against fields
    patch:
      template:
        metadata:
          annotations:
            container.apparmor.security.beta.kubernetes.io/app: runtime/default
            seccomp.security.alpha.kubernetes.io/pod: unconfined
        spec: {securityContext: {appArmorProfile: {type: Unconfined}, seccompProfile: {type: RuntimeDefault}}}
    errors:
      - template.spec.containers[0].securityContext.appArmorProfile.type Forbidden profile-differs
      - template.spec.securityContext.seccompProfile.type Forbidden profile-differs
  - name: ephemeral containers
    patch: {template: {spec: {ephemeralContainers: [{name: a, image: ' a'}]}}}
    errors: [template.spec.ephemeralContainers Forbidden ephemeral-containers, 'template.spec.ephemeralContainers[0].image Invalid image-white-space']
  - name: containers over the pod
    patch:
      template:
        spec: {resources: {limits: {cpu: 1}}, containers: [{name: a, image: a, resources: {limits: {cpu: 2}}}]}
    errors: ['template.spec.resources.containers[0][cpu].limits Invalid limit-over-pod-limit']
  - name: label key once in the selector
    patch:
      template:
        spec:
          topologySpreadConstraints:
            - maxSkew: 1
              topologyKey: a
              whenUnsatisfiable: DoNotSchedule
              labelSelector: {matchLabels: {a: a}}
              matchLabelKeys: [a]
    warnings: []
  - name: unchanged template is not warned of
    previous: {template: {spec: {terminationGracePeriodSeconds: -1}}}
    patch: {template: {spec: {terminationGracePeriodSeconds: -1}}}
    warnings: []
  - name: MountOption after any policy
    previous: {template: {spec: {securityContext: {seLinuxChangePolicy: Recursive}}}}
    patch: {template: {spec: {securityContext: {seLinuxChangePolicy: MountOption}}}}
    warnings: []
  - name: finalizer without a domain
    previous: {}
    patch: {metadata: {finalizers: [a]}}
    errors: ['metadata.finalizers[0] Invalid finalizer-domain']
