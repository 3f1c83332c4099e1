base:
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
  spec:
    selector: {matchLabels: {app: web}}
    template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}
cases:
  - name: Deployment defaults
    warnings: []
    stored: {metadata.generation: 1, spec.replicas: 1, spec.strategy.rollingUpdate.maxSurge: 25%}
  - name: name with a dot
    patch: {metadata: {name: web.v2}}
    warnings: [name-in-pod-names]
  - name: finalizer without a domain
    patch: {metadata: {finalizers: [keep]}}
    errors: ["metadata.finalizers[0] Invalid finalizer-domain"]
  - name: negative counts
    patch: {spec: {replicas: -1, minReadySeconds: -1, revisionHistoryLimit: -1}}
    errors: [spec.minReadySeconds Invalid range, spec.replicas Invalid range, spec.revisionHistoryLimit Invalid range]
  - name: no selector
    patch: {spec: {selector: null}}
    errors: [spec.selector Required selector-required, spec.template.metadata.labels Invalid selector-misses-template]
  - name: empty selector
    patch: {spec: {selector: {matchLabels: null}}}
    errors: [spec.selector Invalid selector-empty]
  - name: unusable selector hides the template
    patch: {spec: {selector: {matchLabels: {app: "-"}}, template: {spec: {containers: []}}}}
    errors: [spec.selector Invalid selector-unusable, spec.selector.matchLabels Invalid label-value]
  - name: pods that finish
    patch: {spec: {template: {spec: {restartPolicy: Never, activeDeadlineSeconds: 5}}}}
    errors: [spec.template.spec.activeDeadlineSeconds Forbidden controller-pod-deadline, spec.template.spec.restartPolicy NotSupported allowed-values]
  - name: unknown strategy
    patch: {spec: {strategy: {type: BlueGreen}}}
    errors: [spec.strategy NotSupported allowed-values]
  - name: Recreate with bounds
    patch: {spec: {strategy: {type: Recreate, rollingUpdate: {}}}}
    errors: [spec.strategy.rollingUpdate Forbidden rolling-update-unused]
  - name: both bounds zero
    patch: {spec: {strategy: {rollingUpdate: {maxSurge: 0%, maxUnavailable: 0}}}}
    errors: [spec.strategy.rollingUpdate.maxUnavailable Invalid rollout-cannot-start]
  - name: only surge may pass 100%
    patch: {spec: {strategy: {rollingUpdate: {maxSurge: 200%, maxUnavailable: 101%}}}}
    errors: [spec.strategy.rollingUpdate.maxUnavailable Invalid count-or-percent]
  - name: word counts as zero
    patch: {spec: {strategy: {rollingUpdate: {maxSurge: many, maxUnavailable: 0}}}}
    errors: [spec.strategy.rollingUpdate.maxSurge Invalid count-or-percent, spec.strategy.rollingUpdate.maxUnavailable Invalid rollout-cannot-start]
  - name: deadline before ready
    patch: {spec: {minReadySeconds: 600}}
    errors: [spec.progressDeadlineSeconds Invalid progress-deadline]
  - name: negative rollback
    patch: {metadata: {annotations: {deprecated.deployment.rollback.to: "-1"}}}
    errors: [spec.rollback.version Invalid rollback-revision]
  - name: selector changed
    previous: {}
    patch: {spec: {selector: {matchExpressions: [{key: app, operator: Exists}]}}}
    errors: [spec.selector Invalid immutable]
  - name: annotations count as a change
    previous: {}
    patch: {metadata: {annotations: {a: b}}}
    stored: {metadata.generation: 2}
  - name: labels do not
    previous: {}
    patch: {metadata: {labels: {a: b}}}
    stored: {metadata.generation: 1}
  - name: ReplicaSet defaults
    patch: {kind: ReplicaSet}
    stored: {spec.replicas: 1}
  - name: ReplicaSet that misses its pods
    patch: {kind: ReplicaSet, spec: {selector: {matchLabels: {app: db}}}}
    errors: [spec.template.metadata.labels Invalid selector-misses-template]
---
base:
  apiVersion: apps/v1
  kind: DaemonSet
  metadata: {name: agent}
  spec:
    selector: {matchLabels: {app: agent}}
    template: {metadata: {labels: {app: agent}}, spec: {containers: [{name: agent, image: "agent:1"}]}}
cases:
  - name: DaemonSet defaults
    stored:
      metadata.annotations.deprecated.daemonset.template.generation: '1'
      spec.updateStrategy.rollingUpdate.maxSurge: 0
  - name: prefix unchecked in an update
    previous: {}
    patch: {metadata: {generateName: "*"}}
  - name: DaemonSet without a selector
    patch: {spec: {selector: null}}
    errors: [spec.template.metadata.labels Invalid selector-misses-template]
  - name: surge beside the default unavailability
    patch: {spec: {updateStrategy: {rollingUpdate: {maxSurge: 1}}}}
    errors: [spec.updateStrategy.rollingUpdate.maxSurge Invalid daemon-set-one-rollout-bound]
  - name: neither surge nor unavailability
    patch: {spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 0}}}}
    errors: [spec.updateStrategy.rollingUpdate.maxUnavailable Required rollout-cannot-start]
  - name: OnDelete ignores bounds
    patch: {spec: {updateStrategy: {type: OnDelete, rollingUpdate: {maxSurge: -1}}}}
    stored: {spec.updateStrategy.rollingUpdate.maxUnavailable: 0}
  - name: new template
    previous: {}
    patch: {spec: {template: {spec: {hostname: a}}}}
    stored: {metadata.annotations.deprecated.daemonset.template.generation: "2"}
---
base:
  apiVersion: apps/v1
  kind: StatefulSet
  metadata: {name: db}
  spec:
    selector: {matchLabels: {app: db}}
    template:
      metadata: {labels: {app: db}}
      spec: {containers: [{name: db, image: "db:1", volumeMounts: [{name: data, mountPath: /data}]}]}
    volumeClaimTemplates:
      - {metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}
cases:
  - name: StatefulSet defaults
    stored:
      spec.updateStrategy.rollingUpdate: {partition: 0}
      spec.template.spec.volumes: null
      spec.volumeClaimTemplates.0.apiVersion: v1
  - name: a given type gets no partition
    patch: {spec: {updateStrategy: {type: RollingUpdate}}}
    stored: {spec.updateStrategy.rollingUpdate: null}
  - name: name is a label
    patch: {metadata: {name: db.main}}
    errors: [metadata.name Invalid dns-label]
  - name: mount without a claim
    patch: {spec: {volumeClaimTemplates: null}}
    errors: ["spec.template.spec.containers[0].volumeMounts[0].name NotFound volume-unknown"]
  - name: pod spec unchecked before 1.34
    release: "1.33"
    patch: {spec: {volumeClaimTemplates: null}}
  - name: claims are numbered first
    patch: {spec: {template: {spec: {volumes: [{name: Logs}]}}}}
    errors: ["spec.template.spec.volumes[1].name Invalid dns-label"]
  - name: a claim replaces its namesake
    patch: {spec: {template: {spec: {volumes: [{name: data, secret: {}}, {name: data}]}}}}
  - name: the controller names the pods
    patch: {spec: {template: {spec: {hostname: A, subdomain: B}}}}
    stored: {spec.template.spec.hostname: A}
  - name: empty claim
    patch: {spec: {volumeClaimTemplates: [{metadata: {name: data}}]}}
    errors:
      - spec.volumeClaimTemplates[0].spec.accessModes Required required
      - spec.volumeClaimTemplates[0].spec.resources[storage] Required claim-size
  - name: bad policies
    patch: {spec: {podManagementPolicy: Serial, persistentVolumeClaimRetentionPolicy: {whenScaled: Keep}}}
    errors: [spec.persistentVolumeClaimRetentionPolicy.whenScaled NotSupported allowed-values, spec.podManagementPolicy Invalid pod-management-policy]
  - name: bad service and ordinals
    patch: {spec: {serviceName: a.b, ordinals: {start: -1}}}
    errors: [spec.ordinals.start Invalid range, spec.serviceName Invalid dns-label]
  - name: OnDelete with a partition
    patch: {spec: {updateStrategy: {type: OnDelete, rollingUpdate: {partition: 1}}}}
    errors: [spec.updateStrategy.rollingUpdate Invalid rolling-update-unused]
  - name: Recreate needs its gate
    patch: {spec: {updateStrategy: {type: Recreate}}}
    errors: [spec.updateStrategy Invalid update-strategy-type]
  - name: Recreate with its gate
    release: "1.37"
    gates: {StatefulSetRecreateStrategy: true}
    patch: {spec: {updateStrategy: {type: Recreate}}}
  - name: maxUnavailable dropped
    patch: {spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 0}}}}
    warnings: [advice-gated-field]
  - name: maxUnavailable zero
    release: "1.37"
    patch: {spec: {updateStrategy: {rollingUpdate: {maxUnavailable: 0}}}}
    errors: [spec.updateStrategy.rollingUpdate.maxUnavailable Invalid rollout-cannot-start]
  - name: negative history
    patch: {spec: {revisionHistoryLimit: -1}}
    warnings: [revision-history-unlimited]
  - name: what may change
    previous: {}
    patch: {spec: {replicas: 3, revisionHistoryLimit: 1, ordinals: {start: 1}, minReadySeconds: 1}}
  - name: service changed
    previous: {}
    patch: {spec: {serviceName: other}}
    errors: [spec Forbidden stateful-set-immutable]
  - name: service changed in 1.37
    release: "1.37"
    previous: {}
    patch: {spec: {serviceName: other}}
    errors: [spec.serviceName Invalid immutable]
  - name: a sound template stays checked
    previous: {}
    patch: {spec: {template: {spec: {dnsPolicy: Mine}}}}
    errors: [spec.template.spec.dnsPolicy NotSupported allowed-values]
  - name: a stored fault forgives the template
    previous: {metadata: {uid: "1"}, spec: {template: {spec: {dnsPolicy: Other}}}}
    patch: {spec: {template: {spec: {dnsPolicy: Mine}}}}
---
base:
  apiVersion: v1
  kind: ReplicationController
  metadata: {name: web}
  spec: {template: {metadata: {labels: {app: web}}, spec: {containers: [{name: web, image: "web:1"}]}}}
cases:
  - name: labels and selector from the template
    stored: {metadata.labels.app: web, spec.selector.app: web}
  - name: no template
    patch: {spec: {template: null}}
    errors: [spec.selector Required required, spec.template Required required]
  - name: selector of other pods
    patch: {spec: {selector: {app: db}}}
    errors: [spec.template.metadata.labels Invalid selector-misses-template]
  - name: selector may change
    previous: {}
    patch: {spec: {template: {metadata: {labels: {app: db}}}}}
  - name: lost field
    previous: {metadata: {annotations: {non-convertible.kubernetes.io/spec.extra: a}}}
    patch: {spec: {replicas: 2}}
    errors: [spec.extra NotFound non-convertible-field]
---
base: {apiVersion: apps/v1, kind: ControllerRevision, metadata: {name: db-1}, data: {a: 1}, revision: 1}
cases:
  - name: data is an object
    patch: {data: [1], revision: -1}
    errors: [data Required revision-data, revision Invalid range]
  - name: revision may change
    previous: {}
    patch: {revision: 2}
  - name: data may not
    previous: {}
    patch: {data: {a: 2}}
    errors: [data Invalid immutable]
