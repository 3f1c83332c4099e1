base: {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}}
cases:
  - name: percentage
    patch: {spec: {minAvailable: 28%}}
    stored: {metadata.generation: 1}
  - name: both bounds
    patch: {spec: {minAvailable: 1, maxUnavailable: 1}}
    errors: [spec Invalid pdb-one-bound]
  - name: over 100%
    patch: {spec: {maxUnavailable: 120%}}
    errors: [spec.maxUnavailable Invalid count-or-percent]
  - name: quoted count
    patch: {spec: {minAvailable: "2"}}
    errors: [spec.minAvailable Invalid count-or-percent]
  - name: unknown policy
    patch: {spec: {unhealthyPodEvictionPolicy: Never}}
    errors: [spec.unhealthyPodEvictionPolicy NotSupported allowed-values]
  - name: name need not be a DNS name
    patch: {metadata: {name: "Web:1"}}
  - name: bad selector value
    patch: {spec: {selector: {matchExpressions: [{key: a, operator: In, values: ["-"]}]}}}
    errors: ["spec.selector.matchExpressions[0].values[0] Invalid label-value"]
  - name: bad selector value that was stored
    previous: {metadata: {uid: "1"}, spec: {selector: {matchExpressions: [{key: a, operator: In, values: [_]}]}}}
    patch: {spec: {selector: {matchExpressions: [{key: a, operator: In, values: ["-"]}]}}}
