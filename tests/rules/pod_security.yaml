base:
  apiVersion: v1
  kind: Pod
  metadata: {name: rule-case, labels: {app: web}}
  spec: {containers: [{name: app, image: 'app:1'}]}
cases:
  - name: ids
    patch:
      spec:
        securityContext:
          runAsUser: -1
          fsGroup: 2147483648
          supplementalGroups: [0, -1]
          fsGroupChangePolicy: ''
          seLinuxChangePolicy: MountOption
    errors:
      - spec.securityContext.fsGroup Invalid
      - spec.securityContext.fsGroupChangePolicy NotSupported
      - spec.securityContext.runAsUser Invalid
      - spec.securityContext.seLinuxChangePolicy NotSupported
      - spec.securityContext.supplementalGroups[1] Invalid
  - name: profiles
    patch:
      spec:
        securityContext:
          seccompProfile: {type: Localhost, localhostProfile: /a}
          appArmorProfile: {type: Localhost, localhostProfile: ''}
        containers:
          - name: a
            image: a
            securityContext: {seccompProfile: {localhostProfile: a}, appArmorProfile: {type: x, localhostProfile: a}}
    errors:
      - spec.containers[0].securityContext.appArmorProfile.type NotSupported
      - spec.containers[0].securityContext.seccompProfile.localhostProfile Invalid
      - spec.containers[0].securityContext.seccompProfile.type Required
      - spec.securityContext.appArmorProfile.localhostProfile Required
      - spec.securityContext.seccompProfile.localhostProfile Invalid
  - name: escalation
    patch:
      spec:
        containers:
          - name: app
            image: app:1
            securityContext:
              allowPrivilegeEscalation: false
              capabilities: {add: [CAP_SYS_ADMIN]}
              procMount: Unmasked
    errors: ['spec.containers[0].securityContext Invalid', 'spec.containers[0].securityContext.procMount Invalid']
  - name: sysctls
    patch:
      spec:
        hostNetwork: true
        hostIPC: true
        securityContext:
          sysctls:
            - {name: net/a.b}
            - {name: kernel.shmall}
            - {name: kernel.shm}
            - {name: fs.mqueue.a}
            - {name: a-.b}
            - {name: vm.a}
            - {name: vm.a}
            - {}
            - {name: kernel.msgx}
            - {name: kernel.sem}
            - {name: kernel.msg}
            - {name: kernel/msgmax}
            - {name: net}
    errors:
      - spec.securityContext.sysctls[0].name Invalid
      - spec.securityContext.sysctls[10].name Invalid
      - spec.securityContext.sysctls[11].name Invalid
      - spec.securityContext.sysctls[1].name Invalid
      - spec.securityContext.sysctls[2].name Invalid
      - spec.securityContext.sysctls[3].name Invalid
      - spec.securityContext.sysctls[4].name Invalid
      - spec.securityContext.sysctls[6].name Duplicate
      - spec.securityContext.sysctls[7].name Required
      - spec.securityContext.sysctls[9].name Invalid
  - name: shared processes
    patch: {spec: {hostPID: true, shareProcessNamespace: true}}
    errors: [spec.securityContext.shareProcessNamespace Invalid]
  - name: user namespace
    patch:
      spec:
        hostUsers: false
        hostNetwork: true
        hostPID: true
        hostIPC: true
        volumes: [{name: c, persistentVolumeClaim: {claimName: c}}]
        containers: [{name: a, image: a, volumeDevices: [{name: c, devicePath: /a}]}]
    errors:
      - spec.HostIPC Forbidden
      - spec.HostPID Forbidden
      - spec.containers[0].volumeDevices Forbidden
      - spec.hostNetwork Forbidden
  - name: Windows users
    patch:
      spec:
        containers:
          - {name: a, image: a, securityContext: {windowsOptions: {runAsUserName: NT AUTHORITY\SYSTEM}}}
          - {name: b, image: a, securityContext: {windowsOptions: {runAsUserName: a-long.Example.com\me}}}
          - {name: c, image: a, securityContext: {windowsOptions: {runAsUserName: . .}}}
          - {name: d, image: a, securityContext: {windowsOptions: {runAsUserName: a\b\c, gmsaCredentialSpec: ''}}}
    errors:
      - spec.containers[2].securityContext.windowsOptions.runAsUserName Invalid
      - spec.containers[3].securityContext.windowsOptions.gmsaCredentialSpec Invalid
      - spec.containers[3].securityContext.windowsOptions.runAsUserName Invalid
  - name: host processes
    patch:
      spec:
        securityContext: {windowsOptions: {hostProcess: true}}
        initContainers: [{name: a, image: a, securityContext: {windowsOptions: {hostProcess: false}}}]
    errors:
      - spec Invalid
      - spec.hostNetwork Invalid
      - spec.initContainers[0].securityContext.windowsOptions.hostProcess Invalid
  - name: Linux fields on Windows
    patch:
      spec:
        os: {name: windows}
        hostUsers: true
        hostIPC: true
        shareProcessNamespace: false
        securityContext: {supplementalGroups: [], sysctls: [], runAsUser: 0}
        containers: [{name: a, image: a, securityContext: {privileged: false}}]
    errors:
      - spec.containers[0].securityContext.privileged Forbidden
      - spec.hostIPC Forbidden
      - spec.hostUsers Forbidden
      - spec.securityContext.runAsUser Forbidden
      - spec.securityContext.supplementalGroups Forbidden
      - spec.shareProcessNamespace Forbidden
  - name: Windows fields on Linux
    patch: {spec: {os: {name: linux}, securityContext: {windowsOptions: {}}}}
    errors: [spec.securityContext.windowsOptions Forbidden]
  - {name: unknown os, patch: {spec: {os: {name: plan9}}}, errors: [spec.os NotSupported]}
  - name: profile annotations
    patch:
      metadata:
        annotations:
          container.apparmor.security.beta.kubernetes.io/none: unconfined
          container.apparmor.security.beta.kubernetes.io/app: x
          seccomp.security.alpha.kubernetes.io/pod: localhost/../a
          container.seccomp.security.alpha.kubernetes.io/b: ''
    errors:
      - metadata.annotations.container.seccomp.security.alpha.kubernetes.io/b Invalid
      - metadata.annotations.seccomp.security.alpha.kubernetes.io/pod Invalid
      - metadata.annotations[container.apparmor.security.beta.kubernetes.io/app] Invalid
      - metadata.annotations[container.apparmor.security.beta.kubernetes.io/none] Invalid
  - name: AppArmor annotation becomes a field
    patch: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: localhost/a}}}
    warnings: [deprecated-annotation]
    stored: {spec.containers.0.securityContext: {appArmorProfile: {type: Localhost, localhostProfile: a}}}
  - name: AppArmor annotation that repeats the pod's field
    patch:
      metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}}
      spec: {securityContext: {appArmorProfile: {type: Unconfined}}}
    warnings: []
    stored: {spec.containers.0.securityContext: null}
  - name: annotations against fields
    patch:
      metadata:
        annotations:
          container.apparmor.security.beta.kubernetes.io/app: ''
          seccomp.security.alpha.kubernetes.io/pod: localhost/a
      spec:
        securityContext: {appArmorProfile: {type: Unconfined}, seccompProfile: {type: Localhost, localhostProfile: b}}
    errors:
      - spec.containers[0].securityContext.appArmorProfile.type Forbidden
      - spec.securityContext.seccompProfile.localhostProfile Forbidden
  - name: dead annotation
    patch: {metadata: {annotations: {scheduler.alpha.kubernetes.io/critical-pod: ''}}}
    warnings: [deprecated-annotation]
  - name: init container annotation is dropped
    patch: {metadata: {annotations: {pod.beta.kubernetes.io/init-containers: x, a: b}}}
    warnings: []
    stored: {metadata.annotations: {a: b}}
  - name: mirror and cost
    patch: {metadata: {annotations: {kubernetes.io/config.mirror: a, controller.kubernetes.io/pod-deletion-cost: '01'}}}
    errors:
      - metadata.annotations[controller.kubernetes.io/pod-deletion-cost] Invalid
      - metadata.annotations[kubernetes.io/config.mirror] Invalid
  - name: negative cost
    patch: {metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: '-01'}}}
    warnings: []
  - name: tolerations annotation
    patch:
      metadata:
        annotations:
          scheduler.alpha.kubernetes.io/tolerations: '[{"KEY": "a b", "other": 1, "tolerationSeconds": 1}, null]'
    errors:
      - metadata.annotations.scheduler.alpha.kubernetes.io/tolerations[0].effect Invalid
      - metadata.annotations.scheduler.alpha.kubernetes.io/tolerations[0].key Invalid
      - metadata.annotations.scheduler.alpha.kubernetes.io/tolerations[1].operator Invalid
  - name: tolerations annotation that is no list
    patch: {metadata: {annotations: {scheduler.alpha.kubernetes.io/tolerations: '[{"key": 1}]'}}}
    errors: [metadata.annotations Invalid]
  - name: token without an account
    patch: {spec: {volumes: [{name: a, projected: {sources: [{serviceAccountToken: {path: a}}]}}]}}
    errors: ['spec.volumes[0].projected.sources[0].serviceAccountToken Forbidden']
  - name: older name of the account
    patch: {spec: {serviceAccount: a}}
    warnings: []
    stored: {spec.serviceAccountName: a}
