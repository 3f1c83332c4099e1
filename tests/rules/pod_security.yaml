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
      - spec.securityContext.fsGroup Invalid range
      - spec.securityContext.fsGroupChangePolicy NotSupported allowed-values
      - spec.securityContext.runAsUser Invalid range
      - spec.securityContext.seLinuxChangePolicy NotSupported allowed-values
      - spec.securityContext.supplementalGroups[1] Invalid range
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
      - spec.containers[0].securityContext.appArmorProfile.type NotSupported allowed-values
      - spec.containers[0].securityContext.seccompProfile.localhostProfile Invalid profile-name
      - spec.containers[0].securityContext.seccompProfile.type Required required
      - spec.securityContext.appArmorProfile.localhostProfile Required required
      - spec.securityContext.seccompProfile.localhostProfile Invalid path-relative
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
    errors: ['spec.containers[0].securityContext Invalid privilege-escalation', 'spec.containers[0].securityContext.procMount Invalid proc-mount-unmasked']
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
      - spec.securityContext.sysctls[0].name Invalid sysctl-of-host
      - spec.securityContext.sysctls[10].name Invalid sysctl-of-host
      - spec.securityContext.sysctls[11].name Invalid sysctl-of-host
      - spec.securityContext.sysctls[1].name Invalid sysctl-of-host
      - spec.securityContext.sysctls[2].name Invalid sysctl-of-host
      - spec.securityContext.sysctls[3].name Invalid sysctl-of-host
      - spec.securityContext.sysctls[4].name Invalid sysctl-name
      - spec.securityContext.sysctls[6].name Duplicate sysctl-repeated
      - spec.securityContext.sysctls[7].name Required required
      - spec.securityContext.sysctls[9].name Invalid sysctl-of-host
  - name: shared processes
    patch: {spec: {hostPID: true, shareProcessNamespace: true}}
    errors: [spec.securityContext.shareProcessNamespace Invalid process-namespace]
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
      - spec.HostIPC Forbidden not-in-user-namespace
      - spec.HostPID Forbidden not-in-user-namespace
      - spec.containers[0].volumeDevices Forbidden not-in-user-namespace
      - spec.hostNetwork Forbidden not-in-user-namespace
  - name: Windows users
    patch:
      spec:
        containers:
          - {name: a, image: a, securityContext: {windowsOptions: {runAsUserName: NT AUTHORITY\SYSTEM}}}
          - {name: b, image: a, securityContext: {windowsOptions: {runAsUserName: a-long.Example.com\me}}}
          - {name: c, image: a, securityContext: {windowsOptions: {runAsUserName: . .}}}
          - {name: d, image: a, securityContext: {windowsOptions: {runAsUserName: a\b\c, gmsaCredentialSpec: ''}}}
    errors:
      - spec.containers[2].securityContext.windowsOptions.runAsUserName Invalid windows-user-name
      - spec.containers[3].securityContext.windowsOptions.gmsaCredentialSpec Invalid windows-credential-spec
      - spec.containers[3].securityContext.windowsOptions.runAsUserName Invalid windows-user-name
  - name: host processes
    patch:
      spec:
        securityContext: {windowsOptions: {hostProcess: true}}
        initContainers: [{name: a, image: a, securityContext: {windowsOptions: {hostProcess: false}}}]
    errors:
      - spec Invalid host-process-mixed
      - spec.hostNetwork Invalid host-process-network
      - spec.initContainers[0].securityContext.windowsOptions.hostProcess Invalid host-process-differs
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
      - spec.containers[0].securityContext.privileged Forbidden not-on-windows
      - spec.hostIPC Forbidden not-on-windows
      - spec.hostUsers Forbidden not-on-windows
      - spec.securityContext.runAsUser Forbidden not-on-windows
      - spec.securityContext.supplementalGroups Forbidden not-on-windows
      - spec.shareProcessNamespace Forbidden not-on-windows
  - name: Windows fields on Linux
    patch: {spec: {os: {name: linux}, securityContext: {windowsOptions: {}}}}
    errors: [spec.securityContext.windowsOptions Forbidden not-on-linux]
  - {name: unknown os, patch: {spec: {os: {name: plan9}}}, errors: [spec.os NotSupported allowed-values]}
  - name: profile annotations
    patch:
      metadata:
        annotations:
          container.apparmor.security.beta.kubernetes.io/none: unconfined
          container.apparmor.security.beta.kubernetes.io/app: x
          seccomp.security.alpha.kubernetes.io/pod: localhost/../a
          container.seccomp.security.alpha.kubernetes.io/b: ''
    errors:
      - metadata.annotations.container.seccomp.security.alpha.kubernetes.io/b Invalid profile-annotation
      - metadata.annotations.seccomp.security.alpha.kubernetes.io/pod Invalid profile-annotation
      - metadata.annotations[container.apparmor.security.beta.kubernetes.io/app] Invalid profile-annotation
      - metadata.annotations[container.apparmor.security.beta.kubernetes.io/none] Invalid profile-container-unknown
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
      - spec.containers[0].securityContext.appArmorProfile.type Forbidden profile-differs
      - spec.securityContext.seccompProfile.localhostProfile Forbidden profile-differs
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
      - metadata.annotations[controller.kubernetes.io/pod-deletion-cost] Invalid deletion-cost
      - metadata.annotations[kubernetes.io/config.mirror] Invalid mirror-needs-node
  - name: negative cost
    patch: {metadata: {annotations: {controller.kubernetes.io/pod-deletion-cost: '-01'}}}
    warnings: []
  - name: tolerations annotation
    patch:
      metadata:
        annotations:
          scheduler.alpha.kubernetes.io/tolerations: '[{"KEY": "a b", "other": 1, "tolerationSeconds": 1}, null]'
    errors:
      - metadata.annotations.scheduler.alpha.kubernetes.io/tolerations[0].effect Invalid toleration-seconds
      - metadata.annotations.scheduler.alpha.kubernetes.io/tolerations[0].key Invalid qualified-name
      - metadata.annotations.scheduler.alpha.kubernetes.io/tolerations[1].operator Invalid toleration-no-key
  - name: tolerations annotation that is no list
    patch: {metadata: {annotations: {scheduler.alpha.kubernetes.io/tolerations: '[{"key": 1}]'}}}
    errors: [metadata.annotations Invalid tolerations-annotation]
  - name: token without an account
    patch: {spec: {volumes: [{name: a, projected: {sources: [{serviceAccountToken: {path: a}}]}}]}}
    errors: ['spec.volumes[0].projected.sources[0].serviceAccountToken Forbidden token-needs-account']
  - name: older name of the account
    patch: {spec: {serviceAccount: a}}
    warnings: []
    stored: {spec.serviceAccountName: a}
