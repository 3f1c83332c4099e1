base:
  apiVersion: v1
  kind: Pod
  metadata: {name: rule-case, labels: {app: web}}
  spec: {containers: [{name: app, image: 'app:1'}]}
cases:
  - name: plain pod
    warnings: []
    stored:
      spec.containers.0.imagePullPolicy: IfNotPresent
      spec.containers.0.terminationMessagePolicy: File
      spec.dnsPolicy: ClusterFirst
      spec.enableServiceLinks: true
      spec.terminationGracePeriodSeconds: 30
      status.phase: Pending
      status.qosClass: BestEffort
      metadata.generation: 1
  - {name: no containers, patch: {spec: {containers: []}}, errors: [spec.containers Required required]}
  - name: nameless containers
    patch: {spec: {containers: [{image: a}, {image: a}], initContainers: [{image: a}]}}
    errors:
      - spec.containers[0].name Required required
      - spec.containers[1].name Duplicate container-name-repeated
      - spec.containers[1].name Required required
      - spec.initContainers[0].name Duplicate container-name-repeated
      - spec.initContainers[0].name Required required
  - name: nameless init containers
    patch: {spec: {initContainers: [{image: a}, {image: a}]}}
    errors: ['spec.initContainers[0].name Required required', 'spec.initContainers[1].name Required required']
  - name: padded image
    patch: {spec: {containers: [{name: app, image: ' app'}]}}
    errors: ['spec.containers[0].image Invalid image-white-space']
  - name: pull policies
    patch:
      spec:
        containers:
          - {name: a, image: app}
          - {name: b, image: 'reg.example:5000/a/b:latest'}
          - {name: c, image: 'reg:5000/a'}
          - {name: d, image: App}
          - {name: e, image: 'a@sha256:00'}
          - {name: f, image: Reg/a__b--c}
          - {name: g, image: a_-b}
          - {name: h, image: '[::1]:80/a'}
          - {name: i, image: a_b.c/d}
    warnings: []
    stored:
      spec.containers.0.imagePullPolicy: Always
      spec.containers.1.imagePullPolicy: Always
      spec.containers.2.imagePullPolicy: Always
      spec.containers.3.imagePullPolicy: IfNotPresent
      spec.containers.4.imagePullPolicy: IfNotPresent
      spec.containers.5.imagePullPolicy: Always
      spec.containers.6.imagePullPolicy: IfNotPresent
      spec.containers.7.imagePullPolicy: Always
      spec.containers.8.imagePullPolicy: Always
  - name: ports
    patch:
      spec:
        containers:
          - name: app
            image: app:1
            ports:
              - {name: web, containerPort: 80, hostPort: 80}
              - {name: web, containerPort: 81, hostPort: 80}
              - {name: '1', hostPort: 70000, protocol: tcp}
    errors:
      - spec.containers[0].ports[1].hostPort Duplicate host-port-repeated
      - spec.containers[0].ports[1].name Duplicate port-name-repeated
      - spec.containers[0].ports[2].containerPort Required required
      - spec.containers[0].ports[2].hostPort Invalid range
      - spec.containers[0].ports[2].name Invalid port-name
      - spec.containers[0].ports[2].protocol NotSupported allowed-values
  - name: host ports of a later init container
    patch:
      spec:
        initContainers:
          - {name: a, image: a}
          - {name: b, image: a, ports: [{containerPort: 1, hostPort: 1}, {containerPort: 2, hostPort: 1}]}
    errors: ['spec.initContainers[0].ports[1].hostPort Duplicate host-port-repeated']
  - name: host network fills hostPort
    patch: {spec: {hostNetwork: true, containers: [{name: a, image: a, ports: [{containerPort: 80}]}]}}
    warnings: []
    stored: {spec.containers.0.ports.0.hostPort: 80}
  - name: host network with another hostPort
    patch: {spec: {hostNetwork: true, containers: [{name: a, image: a, ports: [{containerPort: 80, hostPort: 81}]}]}}
    errors: ['spec.containers[0].ports[0].hostPort Invalid host-network-port']
  - name: overlapping ports
    patch:
      spec: {containers: [{name: app, image: 'app:1', ports: [{containerPort: 80, hostPort: 80}, {containerPort: 80}]}]}
    warnings: [port-overlap]
  - name: ambiguous ports
    patch:
      spec:
        containers:
          - name: app
            image: app:1
            ports: [{containerPort: 80, hostPort: 80, hostIP: 10.0.0.1}, {containerPort: 80, hostPort: 80}]
    warnings: [port-overlap]
  - name: distinct ports
    patch:
      spec:
        containers:
          - name: app
            image: app:1
            ports:
              - {containerPort: 80, hostPort: 80, hostIP: 10.0.0.1}
              - {containerPort: 80, hostPort: 80, hostIP: 10.0.0.2}
              - {containerPort: 80, protocol: UDP}
    warnings: []
  - name: hostIP alone
    patch: {spec: {containers: [{name: app, image: 'app:1', ports: [{containerPort: 80, hostIP: 10.0.0.1}]}]}}
    warnings: [host-ip-without-port]
  - name: port name in two containers
    patch:
      spec:
        containers:
          - {name: a, image: a, ports: [{name: web, containerPort: 1}]}
          - {name: b, image: a, ports: [{name: web, containerPort: 2}]}
    warnings: [port-name-repeated]
  - name: env names
    patch:
      spec:
        containers:
          - name: app
            image: app:1
            env: [{name: 1 a}, {name: a=b}, {value: a}]
            envFrom:
              - {prefix: '=', secretRef: {name: a-}}
              - {}
              - {configMapRef: {name: a_-}}
              - {configMapRef: {name: '-'}}
    errors:
      - spec.containers[0].envFrom Invalid env-one-source
      - spec.containers[0].envFrom[0].prefix Invalid env-name
      - spec.containers[0].envFrom[3].configMapRef.name Invalid dns-subdomain
      - spec.containers[0].env[1].name Invalid env-name
      - spec.containers[0].env[2].name Required required
  - name: env sources
    patch:
      spec:
        containers:
          - name: app
            image: app:1
            env:
              - {name: a, valueFrom: {}}
              - {name: b, value: b, valueFrom: {secretKeyRef: {name: a, key: a}}}
              - {name: c, valueFrom: {configMapKeyRef: {key: ..}}}
    errors:
      - spec.containers[0].env[0].valueFrom Invalid env-one-source
      - spec.containers[0].env[1].valueFrom Invalid env-value-and-source
      - spec.containers[0].env[2].valueFrom.configMapKeyRef.key Invalid config-key
      - spec.containers[0].env[2].valueFrom.configMapKeyRef.name Invalid dns-subdomain
  - name: hidden variable
    patch: {spec: {containers: [{name: app, image: 'app:1', env: [{name: A, value: a}, {name: A, value: $(A)}]}]}}
    warnings: [env-repeated]
  - name: extended variable
    patch: {spec: {containers: [{name: app, image: 'app:1', env: [{name: A, value: a}, {name: A, value: '$(A):b'}]}]}}
    warnings: []
  - name: downward fields
    patch:
      spec:
        containers:
          - name: app
            image: app:1
            env:
              - {name: a, valueFrom: {fieldRef: {fieldPath: spec.host}}}
              - {name: b, valueFrom: {fieldRef: {fieldPath: status.phase}}}
              - {name: c, valueFrom: {fieldRef: {fieldPath: 'metadata.annotations[''A.b/C'']'}}}
              - {name: d, valueFrom: {fieldRef: {fieldPath: 'metadata.labels[''A.b/C'']'}}}
              - {name: e, valueFrom: {fieldRef: {fieldPath: 'spec.x[''a'']'}}}
              - {name: f, valueFrom: {fieldRef: {apiVersion: v2, fieldPath: metadata.name}}}
              - {name: g, valueFrom: {fieldRef: {fieldPath: 'metadata.labels['''']'}}}
              - {name: h, valueFrom: {fieldRef: {fieldPath: spec.schedulerName}}}
              - {name: i, valueFrom: {fieldRef: {fieldPath: spec.restartPolicy}}}
    errors:
      - spec.containers[0].env[1].valueFrom.fieldRef.fieldPath NotSupported downward-field
      - spec.containers[0].env[3].valueFrom.fieldRef Invalid qualified-name
      - spec.containers[0].env[4].valueFrom.fieldRef.fieldPath Invalid downward-field
      - spec.containers[0].env[5].valueFrom.fieldRef.fieldPath Invalid downward-api-version
      - spec.containers[0].env[6].valueFrom.fieldRef Invalid qualified-name
      - spec.containers[0].env[7].valueFrom.fieldRef.fieldPath NotSupported downward-field
      - spec.containers[0].env[8].valueFrom.fieldRef.fieldPath NotSupported downward-field
  - name: downward resources
    patch:
      spec:
        containers:
          - name: app
            image: app:1
            env:
              - {name: a, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1000m}}}
              - {name: b, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1m}}}
              - {name: c, valueFrom: {resourceFieldRef: {resource: requests.hugepages-2Mi, divisor: 1024Ki}}}
              - {name: d, valueFrom: {resourceFieldRef: {resource: cpu}}}
              - {name: e, valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: 1e3}}}
              - {name: f, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: '+1'}}}
              - {name: g, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: '01'}}}
              - {name: h, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1000E}}}
    errors:
      - spec.containers[0].env[1].valueFrom.resourceFieldRef.divisor Invalid downward-divisor
      - spec.containers[0].env[3].valueFrom.resourceFieldRef.resource NotSupported downward-resource
      - spec.containers[0].env[4].valueFrom.resourceFieldRef.divisor Invalid downward-divisor
      - spec.containers[0].env[5].valueFrom.resourceFieldRef.divisor Invalid downward-divisor
      - spec.containers[0].env[6].valueFrom.resourceFieldRef.divisor Invalid downward-divisor
  - name: env file with its gate off
    patch:
      spec:
        containers:
          - {name: app, image: 'app:1', env: [{name: a, valueFrom: {fileKeyRef: {volumeName: a, path: a, key: a}}}]}
    errors: ['spec.containers[0].env[0].valueFrom Invalid env-one-source']
  - name: probe defaults
    patch: {spec: {containers: [{name: app, image: 'app:1', livenessProbe: {httpGet: {port: 80}}}]}}
    warnings: []
    stored:
      spec.containers.0.livenessProbe.periodSeconds: 10
      spec.containers.0.livenessProbe.failureThreshold: 3
      spec.containers.0.livenessProbe.httpGet.path: /
      spec.containers.0.livenessProbe.httpGet.scheme: HTTP
  - name: probes
    patch:
      spec:
        containers:
          - name: app
            image: app:1
            livenessProbe: {exec: {}, grpc: {port: 1}, successThreshold: 2}
            readinessProbe: {terminationGracePeriodSeconds: 1, periodSeconds: -1}
            startupProbe: {httpGet: {port: '80', scheme: http, httpHeaders: [{name: a b}]}}
    errors:
      - spec.containers[0].livenessProbe.exec.command Required required
      - spec.containers[0].livenessProbe.grpc Forbidden one-action
      - spec.containers[0].livenessProbe.successThreshold Invalid probe-success-threshold
      - spec.containers[0].readinessProbe Required one-action
      - spec.containers[0].readinessProbe.periodSeconds Invalid range
      - spec.containers[0].readinessProbe.terminationGracePeriodSeconds Invalid readiness-grace-period
      - spec.containers[0].startupProbe.httpGet.httpHeaders Invalid http-header-name
      - spec.containers[0].startupProbe.httpGet.port Invalid port-name
      - spec.containers[0].startupProbe.httpGet.scheme NotSupported allowed-values
  - name: empty port name
    patch: {spec: {containers: [{name: app, image: 'app:1', readinessProbe: {tcpSocket: {port: ''}}}]}}
    errors: ['spec.containers[0].readinessProbe.tcpSocket.port Invalid port-name']
  - name: sleep
    patch:
      spec:
        containers:
          - {name: app, image: 'app:1', lifecycle: {postStart: {sleep: {seconds: 0}}, preStop: {sleep: {seconds: 31}}}}
    errors: ['spec.containers[0].lifecycle.preStop.sleep Invalid sleep-seconds']
  - name: stop signal with its gate off
    patch: {spec: {containers: [{name: app, image: 'app:1', lifecycle: {stopSignal: x}}]}}
    warnings: [advice-gated-field]
    stored: {spec.containers.0.lifecycle: null}
  - name: init container with a probe
    patch: {spec: {initContainers: [{name: a, image: a, readinessProbe: {}, lifecycle: {}}]}}
    errors: ['spec.initContainers[0].lifecycle Forbidden init-container-field', 'spec.initContainers[0].readinessProbe Forbidden init-container-field']
  - name: sidecar with a probe
    patch: {spec: {initContainers: [{name: a, image: a, restartPolicy: Always, readinessProbe: {}}]}}
    errors: ['spec.initContainers[0].readinessProbe Required one-action']
  - name: restart policies with their gate off
    patch:
      spec:
        containers: [{name: a, image: a, restartPolicy: Never}]
        initContainers: [{name: b, image: a, restartPolicy: Never}]
    warnings: [advice-gated-field]
    stored: {spec.containers.0.restartPolicy: null, spec.initContainers.0.restartPolicy: null}
  - name: resize policies
    patch:
      spec:
        restartPolicy: Never
        containers:
          - name: a
            image: a
            resizePolicy:
              - {resourceName: cpu, restartPolicy: RestartContainer}
              - {resourceName: cpu}
              - {resourceName: gpu, restartPolicy: NotRequired}
    errors:
      - spec.containers[0].resizePolicy Invalid resize-policy-restart
      - spec.containers[0].resizePolicy NotSupported allowed-values
      - spec.containers[0].resizePolicy Required resize-policy-incomplete
      - spec.containers[0].resizePolicy[1] Duplicate resize-policy-repeated
  - name: resizing an init container
    patch:
      spec:
        initContainers: [{name: a, image: a, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}]
    warnings: []
  - name: ephemeral containers
    patch:
      spec:
        ephemeralContainers:
          - name: app
            image: ' a'
            targetContainerName: b
            ports: []
            resources: {limits: {}}
            restartPolicy: Always
            lifecycle: {}
            volumeMounts: [{name: a, mountPath: a, subPath: a}]
          - {name: b, image: a, targetContainerName: app, restartPolicyRules: [{}], resizePolicy: []}
    errors:
      - spec.ephemeralContainers Forbidden ephemeral-containers
      - spec.ephemeralContainers[0].image Invalid image-white-space
      - spec.ephemeralContainers[0].lifecycle Forbidden ephemeral-container-field
      - spec.ephemeralContainers[0].name Duplicate container-name-repeated
      - spec.ephemeralContainers[0].ports Forbidden ephemeral-container-field
      - spec.ephemeralContainers[0].resources Forbidden ephemeral-container-field
      - spec.ephemeralContainers[0].targetContainerName NotFound target-container-unknown
      - spec.ephemeralContainers[0].volumeMounts[0].name NotFound volume-unknown
      - spec.ephemeralContainers[0].volumeMounts[0].subPath Forbidden ephemeral-container-field
      - spec.ephemeralContainers[1].resizePolicy Forbidden ephemeral-container-field
  - name: mounts
    patch:
      spec:
        volumes: [{name: v, emptyDir: {}}]
        containers:
          - name: a
            image: a
            volumeMounts:
              - {name: v, mountPath: /a, subPath: /a, subPathExpr: ../a}
              - {name: v, mountPath: /a, mountPropagation: Bidirectional, recursiveReadOnly: Enabled}
              - {}
    errors:
      - spec.containers[0].volumeMounts.mountPropagation Forbidden mount-bidirectional
      - spec.containers[0].volumeMounts.recursiveReadOnly Forbidden mount-recursive-read-only
      - spec.containers[0].volumeMounts.subPath Invalid path-relative
      - spec.containers[0].volumeMounts.subPathExpr Invalid path-backstep
      - spec.containers[0].volumeMounts[0].subPathExpr Invalid mount-one-sub-path
      - spec.containers[0].volumeMounts[1].mountPath Invalid mount-path-repeated
      - spec.containers[0].volumeMounts[2].mountPath Required required
      - spec.containers[0].volumeMounts[2].name NotFound volume-unknown
      - spec.containers[0].volumeMounts[2].name Required required
  - name: devices
    patch:
      spec:
        volumes: [{name: v, emptyDir: {}}, {name: c, persistentVolumeClaim: {claimName: c}}]
        containers:
          - name: a
            image: a
            volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /b}]
            volumeDevices: [{name: c, devicePath: /a}, {name: c, devicePath: /b}, {name: v, devicePath: ../a}]
    errors:
      - spec.containers[0].volumeDevices[1].devicePath Invalid mount-path-repeated
      - spec.containers[0].volumeDevices[1].name Invalid device-repeated
      - spec.containers[0].volumeDevices[2].devicePath Invalid path-backstep
      - spec.containers[0].volumeDevices[2].name Invalid device-needs-claim
      - spec.containers[0].volumeDevices[2].name Invalid mount-and-device
      - spec.containers[0].volumeMounts[0].name Invalid mount-and-device
      - spec.containers[0].volumeMounts[1].mountPath Invalid mount-path-repeated
      - spec.containers[0].volumeMounts[1].name Invalid mount-and-device
  - name: image volume with its gate off
    patch:
      spec:
        volumes: [{name: v, image: {reference: a}}]
        containers: [{name: a, image: a, volumeMounts: [{name: v, mountPath: /a}]}]
    warnings: [advice-gated-field]
    stored: {spec.volumes: null, spec.containers.0.volumeMounts: null}
---
base: {apiVersion: v1, kind: Pod, metadata: {name: rule-case}}
cases:
  - name: latest with a digest is always pulled
    patch: {spec: {containers: [{name: app, image: 'app:latest@sha256:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa'}]}}
    stored: {spec.containers.0.imagePullPolicy: Always}
  - name: latest with a short digest is no reference
    patch: {spec: {containers: [{name: app, image: 'app:latest@sha256:aa'}]}}
    stored: {spec.containers.0.imagePullPolicy: IfNotPresent}
  - name: latest with a digest of another length
    patch: {spec: {containers: [{name: app, image: 'app:latest@sha512:aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa'}]}}
    stored: {spec.containers.0.imagePullPolicy: IfNotPresent}
