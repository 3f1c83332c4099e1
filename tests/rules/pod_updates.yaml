base:
  apiVersion: v1
  kind: Pod
  metadata: {name: rule-case, labels: {app: web}}
  spec: {containers: [{name: app, image: 'app:1'}]}
cases:
  - name: new image and toleration
    previous: {}
    patch: {spec: {containers: [{name: app, image: 'app:2'}], tolerations: [{operator: Exists}]}}
    warnings: []
    stored: {metadata.generation: 2}
  - name: image that changes the default pull policy
    previous: {}
    patch: {spec: {containers: [{name: app, image: app}]}}
    errors: [spec Forbidden pod-spec-immutable]
  - name: one more container
    previous: {}
    patch: {spec: {initContainers: [{name: a, image: a}], hostname: a}}
    errors: [spec.initContainers Forbidden pod-containers-fixed]
  - name: shorter deadline
    previous: {spec: {activeDeadlineSeconds: 10}}
    patch: {spec: {activeDeadlineSeconds: 5}}
    warnings: []
  - name: longer deadline
    previous: {spec: {activeDeadlineSeconds: 10}}
    patch: {spec: {activeDeadlineSeconds: 20, hostname: a}}
    errors: [spec.activeDeadlineSeconds Invalid pod-deadline-shrinks]
  - name: no deadline
    previous: {spec: {activeDeadlineSeconds: 10}}
    patch: {spec: {hostname: a}}
    errors: [spec Forbidden pod-spec-immutable, spec.activeDeadlineSeconds Invalid pod-deadline-shrinks]
  - name: toleration removed
    previous: {spec: {tolerations: [{operator: Exists}]}}
    errors: [spec.tolerations Forbidden pod-tolerations-grow]
  - name: toleration's seconds
    previous: {spec: {tolerations: [{operator: Exists, effect: NoExecute}]}}
    patch: {spec: {tolerations: [{operator: Exists, effect: NoExecute, tolerationSeconds: 1}]}}
    warnings: []
  - name: new gate
    previous: {spec: {schedulingGates: [{name: a}]}}
    patch: {spec: {schedulingGates: [{name: b}]}}
    errors: ['spec.schedulingGates[0].name Forbidden pod-gates-shrink']
  - name: node selector of an ungated pod
    previous: {}
    patch: {spec: {nodeSelector: {a: a}}}
    errors: [spec Forbidden pod-spec-immutable]
  - name: gated pod narrows
    previous: {spec: {schedulingGates: [{name: a}]}}
    patch: {spec: {nodeSelector: {a: a}, affinity: {nodeAffinity: {}}}}
    warnings: []
  - name: gated pod gains an empty affinity
    previous: {spec: {schedulingGates: [{name: a}]}}
    patch: {spec: {affinity: {}}}
    errors: [spec Forbidden pod-spec-immutable]
  - name: gated pod widens
    previous:
      spec:
        schedulingGates: [{name: a}]
        nodeSelector: {a: a}
        affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{}]}}}
    errors:
      - spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms Invalid gated-pod-narrows
      - spec.nodeSelector Invalid gated-pod-narrows
  - name: gated pod fills an empty term
    previous:
      spec:
        schedulingGates: [{name: a}]
        affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{}]}}}
    patch:
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]
    errors: ['spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0] Invalid gated-pod-narrows']
  - name: mirror annotation removed
    previous: {metadata: {annotations: {kubernetes.io/config.mirror: a}}, spec: {nodeName: a}}
    patch: {spec: {nodeName: a}}
    errors: ['metadata.annotations[kubernetes.io/config.mirror] Forbidden annotation-immutable']
  - name: AppArmor annotation added
    previous: {}
    patch: {metadata: {annotations: {container.apparmor.security.beta.kubernetes.io/app: unconfined}}}
    errors: ['metadata.annotations[container.apparmor.security.beta.kubernetes.io/app] Forbidden annotation-immutable']
---
base:
  apiVersion: v1
  kind: Pod
  metadata: {name: rule-case}
  spec:
    containers: [{name: app, image: 'app:1'}]
    schedulingGates: [{name: example.com/wait}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms: [{matchExpressions: [&zone {key: zone, operator: Exists}]}]
previous: {}
cases:
  - name: a gated pod's term gains a requirement at its end
    patch:
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [*zone, &disk {key: disk, operator: Exists}]}]
  - name: a gated pod's term gains a requirement at its start
    patch:
      spec:
        affinity:
          nodeAffinity:
            requiredDuringSchedulingIgnoredDuringExecution:
              nodeSelectorTerms: [{matchExpressions: [*disk, *zone]}]
    errors: ['spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution.nodeSelectorTerms[0] Invalid gated-pod-narrows']
