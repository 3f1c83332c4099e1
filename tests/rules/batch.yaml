base:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: sum}
  spec: {template: {spec: {restartPolicy: Never, containers: [{name: sum, image: "sum:1"}]}}}
cases:
  - name: Job defaults
    stored:
      spec.completions: 1
      spec.backoffLimit: 6
      metadata.labels.job-name: sum
      spec.podReplacementPolicy: TerminatingOrFailed
  - name: generated name
    patch: {metadata: {name: null, generateName: sum-}, spec: {template: {metadata: {labels: {a: b}}}}}
    stored: {metadata.labels: {a: b}}
  - name: work queue
    patch: {spec: {parallelism: 3}}
    stored: {spec.completions: null}
  - name: own labels are kept
    patch: {metadata: {labels: {a: b}}}
    stored: {metadata.labels: {a: b}}
  - name: inherited labels are blamed twice
    patch: {spec: {template: {metadata: {labels: {a: "-"}}}}}
    errors: [metadata.labels Invalid label-value, spec.template.labels Invalid label-value]
  - name: name too long for a label
    patch: {metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}}
    errors: [spec.template.labels Invalid label-value]
  - name: default restart policy
    patch: {spec: {template: {spec: {restartPolicy: null}}}}
    errors: [spec.template.spec.restartPolicy Required job-restart-policy]
  - name: own selector
    patch: {spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}}}}
    errors: [spec.selector Invalid job-generated-selector]
  - name: manual selector
    patch: {spec: {manualSelector: true, selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}}}}
  - name: manual without a selector
    patch: {spec: {manualSelector: true}}
    errors: [spec.selector Required selector-required, spec.template.metadata.labels Invalid selector-misses-template]
  - name: generated label taken
    patch: {spec: {template: {metadata: {labels: {job-name: other}}}}}
    errors: ["spec.template.metadata.labels[job-name] Invalid job-generated-label"]
  - name: indexes without the mode
    patch: {spec: {maxFailedIndexes: 1, successPolicy: {rules: []}}}
    errors: [spec.backoffLimitPerIndex Required job-needs-limit-per-index, spec.maxFailedIndexes Invalid job-needs-indexed, spec.successPolicy Invalid job-needs-indexed]
  - name: indexed name with a dot
    patch: {metadata: {name: a.b}, spec: {completionMode: Indexed}}
    errors: [metadata.name Invalid job-indexed-name]
  - name: many indexes
    patch: {spec: {completionMode: Indexed, completions: 100001, parallelism: 10001, backoffLimitPerIndex: 1}}
    errors: [spec.maxFailedIndexes Required job-index-limit, spec.parallelism Invalid job-index-limit]
  - name: many indexes at once
    patch: {spec: {completionMode: Indexed, completions: 100001, parallelism: 10001}}
    warnings: [job-status-size]
  - name: success policy
    patch:
      spec:
        completionMode: Indexed
        completions: 6
        successPolicy: {rules: [{succeededIndexes: '0,2-5', succeededCount: 5}]}
  - name: indexes out of order or range
    patch:
      spec:
        completionMode: Indexed
        completions: 6
        successPolicy: {rules: [{succeededIndexes: '2,1'}, {succeededIndexes: 1-6}, {succeededIndexes: 1-1}, {}]}
    errors:
      - spec.successPolicy.rules[0].succeededIndexes Invalid job-indexes
      - spec.successPolicy.rules[1].succeededIndexes Invalid job-indexes
      - spec.successPolicy.rules[2].succeededIndexes Invalid job-indexes
      - spec.successPolicy.rules[3] Required job-success-rule
  - name: count above indexes
    patch:
      spec:
        completionMode: Indexed
        completions: 6
        successPolicy: {rules: [{succeededIndexes: '', succeededCount: 1}]}
    errors: ["spec.successPolicy.rules[0].succeededCount Invalid job-success-count"]
  - name: exit codes
    patch:
      spec:
        podFailurePolicy:
          rules: [{action: FailIndex, onExitCodes: {containerName: x, operator: In, values: [2, 0, 2]}}]
    errors:
      - spec.podFailurePolicy.rules[0].action Invalid job-needs-limit-per-index
      - spec.podFailurePolicy.rules[0].onExitCodes.containerName Invalid job-exit-code-container
      - spec.podFailurePolicy.rules[0].onExitCodes.values Invalid job-exit-codes
      - spec.podFailurePolicy.rules[0].onExitCodes.values[1] Invalid job-exit-code-zero
      - spec.podFailurePolicy.rules[0].onExitCodes.values[2] Duplicate job-exit-code-repeated
  - name: failure policy with restarts
    patch: {spec: {podFailurePolicy: {rules: [{action: Count}]}, template: {spec: {restartPolicy: OnFailure}}}}
    errors: ["spec.podFailurePolicy.rules[0] Invalid job-failure-rule", spec.template.spec.restartPolicy Invalid job-failure-policy-restarts]
  - name: failure policy with replacement
    patch: {spec: {podFailurePolicy: {}, podReplacementPolicy: TerminatingOrFailed}}
    errors: [spec.podReplacementPolicy NotSupported allowed-values]
  - name: manager without a path
    patch: {spec: {managedBy: example.com}}
    errors: [spec.managedBy Invalid domain-prefixed-path]
  - name: manager dropped
    gates: {JobManagedBy: false}
    patch: {spec: {managedBy: example.com}}
    stored: {spec.managedBy: null}
  - name: gang above parallelism
    release: "1.37"
    gates: {WorkloadWithJob: true}
    patch: {spec: {scheduling: {schedulingPolicy: {gang: {minCount: 2}}}}}
    errors: [spec.scheduling.schedulingPolicy.gang.minCount Invalid job-gang-size]
  - name: its manifest applied again
    previous: {}
    stored: {spec.template.metadata.labels.job-name: sum}
  - name: its manifest applied with another image
    previous: {}
    patch: {spec: {template: {spec: {containers: [{name: sum, image: "sum:2"}]}}}}
    errors: [spec.template Invalid immutable]
  - name: a stored copy without its selector
    previous: {}
    patch: {metadata: {uid: 00000000-0000-0000-0000-000000000000}}
    errors:
      - spec.selector Invalid immutable
      - spec.selector Required selector-required
      - spec.template Invalid immutable
      - spec.template.metadata.labels Invalid selector-misses-template
---
base:
  apiVersion: batch/v1
  kind: Job
  metadata: {name: sum}
  spec:
    manualSelector: true
    selector: {matchLabels: {app: sum}}
    template: {metadata: {labels: {app: sum}}, spec: {restartPolicy: Never, containers: [{name: sum, image: "sum:1"}]}}
cases:
  - name: completions changed
    previous: {}
    patch: {spec: {completions: 2, parallelism: 2}}
    errors: [spec.completions Invalid immutable]
  - name: elastic indexes
    previous: {spec: {completionMode: Indexed}}
    patch: {spec: {completionMode: Indexed, completions: 2, parallelism: 2}}
  - name: completions without parallelism
    previous: {spec: {completionMode: Indexed}}
    patch: {spec: {completionMode: Indexed, completions: 2}}
    errors: [spec.completions Invalid job-elastic-completions]
  - name: placement of a running Job
    previous: {}
    patch: {spec: {template: {spec: {nodeSelector: {a: b}}}}}
    errors: [spec.template Invalid immutable]
  - name: placement of a suspended Job
    previous: {spec: {suspend: true}}
    patch: {spec: {template: {spec: {nodeSelector: {a: b}, affinity: {nodeAffinity: {}}}}}}
  - name: resources of a suspended Job
    previous: {spec: {suspend: true}}
    patch: {spec: {template: {spec: {containers: [{name: sum, image: "sum:1", resources: {limits: {cpu: 1}}}]}}}}
    errors: [spec.template Invalid immutable]
  - name: resources of a suspended Job in 1.36
    release: "1.36"
    previous: {spec: {suspend: true}}
    patch: {spec: {template: {spec: {containers: [{name: sum, image: "sum:1", resources: {limits: {cpu: 1}}}]}}}}
---
base:
  apiVersion: batch/v1
  kind: CronJob
  metadata: {name: report}
  spec:
    schedule: "0 3 * * *"
    jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: report, image: "report:1"}]}}}}
cases:
  - name: CronJob defaults
    stored: {spec.concurrencyPolicy: Allow, spec.failedJobsHistoryLimit: 1, spec.jobTemplate.spec.parallelism: null}
  - name: lists, ranges, steps and words
    patch: {spec: {schedule: " */5 1-3,7/2\t? JAN-mar mon,,Sat "}}
  - name: wildcard with a dash
    patch: {spec: {schedule: "*-x , * * +6"}}
  - name: shorthand
    patch: {spec: {schedule: "@midnight"}}
  - name: interval
    patch: {spec: {schedule: "@every 1h30m"}}
  - name: unknown shorthand
    patch: {spec: {schedule: "@reboot"}}
    errors: [spec.schedule Invalid cron-schedule]
  - name: seconds
    patch: {spec: {schedule: "0 0 3 * * *"}}
    errors: [spec.schedule Invalid cron-schedule]
  - name: Sunday as 7
    patch: {spec: {schedule: "0 3 * * 7"}}
    errors: [spec.schedule Invalid cron-schedule]
  - name: day zero
    patch: {spec: {schedule: "0 3 0 * *"}}
    errors: [spec.schedule Invalid cron-schedule]
  - name: falling range
    patch: {spec: {schedule: "0 5-3 * * *"}}
    errors: [spec.schedule Invalid cron-schedule]
  - name: step zero
    patch: {spec: {schedule: "*/0 * * * *"}}
    errors: [spec.schedule Invalid cron-schedule]
  - name: letters across two words
    patch: {spec: {schedule: "0 0 * anf *"}}
    errors: [spec.schedule Invalid cron-schedule]
  - name: no schedule
    patch: {spec: {schedule: ""}}
    errors: [spec.schedule Required required]
  - name: zone in the schedule
    patch: {spec: {schedule: "CRON_TZ=UTC 0 3 * * *"}}
    errors: [spec.schedule Invalid cron-zone-in-schedule]
  - name: zone in a stored schedule
    previous: {metadata: {uid: "1"}, spec: {schedule: "TZ=UTC 0 3 * * *"}}
    patch: {spec: {schedule: "CRON_TZ=UTC 0 4 * * *"}}
    warnings: [cron-zone-in-schedule]
  - name: zone of three parts
    patch: {spec: {timeZone: America/Argentina/Salta}}
  - name: zone without an area
    patch: {spec: {timeZone: UTC}}
  - name: zone in lower case
    patch: {spec: {timeZone: europe/paris}}
    errors: [spec.timeZone Invalid cron-time-zone]
  - name: local zone
    patch: {spec: {timeZone: Local}}
    errors: [spec.timeZone Invalid cron-time-zone]
  - name: empty zone
    patch: {spec: {timeZone: ""}}
    errors: [spec.timeZone Invalid cron-time-zone]
  - name: name of 53 characters
    patch: {metadata: {name: aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa}}
    errors: [metadata.name Invalid cron-job-name]
  - name: selector in the template
    patch: {spec: {jobTemplate: {spec: {manualSelector: true, selector: {}}}}}
    errors: [spec.jobTemplate.spec.manualSelector NotSupported cron-job-selector, spec.jobTemplate.spec.selector Invalid cron-job-selector]
