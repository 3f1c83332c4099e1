base:
  apiVersion: autoscaling/v2
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec: {maxReplicas: 5, scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}}
cases:
  - name: defaults
    patch: {spec: {behavior: {}}}
    stored:
      spec.metrics.0.resource.target.averageUtilization: 80
      spec.behavior.scaleUp.policies.0.value: 4
      spec.behavior.scaleDown.stabilizationWindowSeconds: null
  - name: bounds crossed
    patch: {spec: {minReplicas: 6}}
    errors: [spec.maxReplicas Invalid autoscaler-bounds]
  - name: no maximum
    patch: {spec: {maxReplicas: null}}
    errors: [spec.maxReplicas Invalid autoscaler-bounds, spec.maxReplicas Invalid range]
  - name: to zero
    patch: {spec: {minReplicas: 0}}
    errors: [spec.metrics Forbidden autoscaler-scale-to-zero, spec.minReplicas Invalid range]
  - name: to zero in 1.37
    release: "1.37"
    patch:
      spec:
        minReplicas: 0
        metrics: [{type: External, external: {metric: {name: q}, target: {type: Value, value: 1}}}]
  - name: target without a group
    patch: {spec: {scaleTargetRef: {apiVersion: v1}}}
    errors: [spec.scaleTargetRef.apiVersion Invalid autoscaler-api-version]
  - name: target without a group in 1.33
    release: "1.33"
    patch: {spec: {scaleTargetRef: {apiVersion: v1}}}
  - name: ReplicationController has no group
    patch: {spec: {scaleTargetRef: {apiVersion: v1, kind: ReplicationController}}}
  - name: empty metric
    patch: {spec: {metrics: [{}]}}
    errors: ["spec.metrics[0].type NotSupported allowed-values", "spec.metrics[0].type Required required"]
  - name: source of another type
    patch: {spec: {metrics: [{type: Pods, resource: {name: cpu, target: {type: Value, averageValue: 0}}}]}}
    errors: ["spec.metrics[0].pods Required autoscaler-metric-source", "spec.metrics[0].resource.target.averageValue Invalid autoscaler-target-positive"]
  - name: two sources
    patch: {spec: {metrics: [{type: Pods, pods: {}, resource: {}}]}}
    errors:
      - spec.metrics[0].pods.metric.name Required required
      - spec.metrics[0].pods.target.averageValue Required required
      - spec.metrics[0].pods.target.type Invalid autoscaler-target-type
      - spec.metrics[0].pods.target.type Required required
      - spec.metrics[0].resource Forbidden autoscaler-metric-source
  - name: two amounts
    patch:
      spec:
        metrics: [{type: External, external: {metric: {name: q}, target: {type: Value, value: 1, averageValue: 1}}}]
    errors: ["spec.metrics[0].external.target.value Forbidden autoscaler-target-amount"]
  - name: container resource
    patch: {spec: {metrics: [{type: ContainerResource, containerResource: {name: gpu, target: {type: Utilization}}}]}}
    errors:
      - spec.metrics[0].containerResource.container Required required
      - spec.metrics[0].containerResource.name Invalid resource-name
      - spec.metrics[0].containerResource.target.averageUtilization Required autoscaler-target-amount
  - name: bad behavior
    patch: {spec: {behavior: {scaleUp: {policies: []}, scaleDown: {stabilizationWindowSeconds: 3601, policies: [{}]}}}}
    errors:
      - spec.behavior.scaleDown.policies[0].periodSeconds Invalid range
      - spec.behavior.scaleDown.policies[0].type NotSupported allowed-values
      - spec.behavior.scaleDown.policies[0].value Invalid range
      - spec.behavior.scaleDown.stabilizationWindowSeconds Invalid range
      - spec.behavior.scaleUp.policies Required required
  - name: v1 defaults
    patch: {apiVersion: autoscaling/v1}
    stored: {spec.minReplicas: 1, spec.targetCPUUtilizationPercentage: 80}
  - name: v1 target of zero
    patch: {apiVersion: autoscaling/v1, spec: {targetCPUUtilizationPercentage: 0}}
    errors: ["spec.metrics[0].resource.target.averageUtilization Invalid range"]
  - name: v1 metrics in an annotation
    patch:
      apiVersion: autoscaling/v1
      metadata: {annotations: {autoscaling.alpha.kubernetes.io/metrics: '[{"type":"Pods","pods":{"metricName":"a"}}]'}}
    errors: ["spec.metrics[0].pods.target.averageValue Invalid autoscaler-target-positive"]
  - name: v1 behavior in an annotation
    patch:
      apiVersion: autoscaling/v1
      metadata: {annotations: {autoscaling.alpha.kubernetes.io/behavior: '{"ScaleUp":{}}'}}
    errors: [spec.behavior.scaleUp.policies Required required]
  - name: v1 annotation that cannot be read
    patch:
      apiVersion: autoscaling/v1
      metadata: {annotations: {autoscaling.alpha.kubernetes.io/metrics: '[{"type":1}]'}}
    warnings: [advice-autoscaler-annotation]
    stored: {metadata.annotations: null}
---
base:
  apiVersion: autoscaling/v1
  kind: HorizontalPodAutoscaler
  metadata: {name: web}
  spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3}
cases:
  - name: metrics of every type in an annotation
    patch:
      metadata:
        annotations:
          autoscaling.alpha.kubernetes.io/metrics: >-
            [{"type": "Resource", "resource": {"name": "memory", "targetAverageValue": "1Gi"}},
            {"type": "ContainerResource", "containerResource": {"name": "cpu", "container": "app", "targetAverageUtilization": 50}},
            {"type": "Object", "object": {"target": {"kind": "Service", "name": "web"}, "metricName": "hits", "targetValue": 5}},
            {"type": "External", "external": {"metricName": "queue", "targetValue": "3", "metricSelector": {"matchLabels": {"a": "b"}}}}]
  - name: wrong metrics of every type in an annotation
    patch:
      metadata:
        annotations:
          autoscaling.alpha.kubernetes.io/metrics: >-
            [{"type": "Resource", "resource": {"name": "memory"}},
            {"type": "ContainerResource", "containerResource": {"name": "cpu", "targetAverageUtilization": 0}},
            {"type": "Object", "object": {"target": {"kind": "Service"}, "metricName": "hits", "targetValue": 0, "averageValue": -1}},
            {"type": "Object", "object": {"target": {"kind": "Service", "name": "web"}, "metricName": "hits"}},
            {"type": "External", "external": {"targetAverageValue": "0"}}]
    errors:
      - spec.metrics[0].resource.target.averageUtilization Required autoscaler-target-amount
      - spec.metrics[1].containerResource.container Required required
      - spec.metrics[1].containerResource.target.averageUtilization Invalid range
      - spec.metrics[2].object.describedObject.name Required required
      - spec.metrics[2].object.target.averageValue Invalid autoscaler-target-positive
      - spec.metrics[2].object.target.value Invalid autoscaler-target-positive
      - spec.metrics[3].object.target.value Invalid autoscaler-target-positive
      - spec.metrics[4].external.metric.name Required required
      - spec.metrics[4].external.target.averageValue Invalid autoscaler-target-positive
  - name: an object's average with no value
    patch: &average
      metadata:
        annotations:
          autoscaling.alpha.kubernetes.io/metrics: >-
            [{"type": "Object", "object": {"target": {"kind": "Service", "name": "web"}, "metricName": "hits", "averageValue": 1}}]
    errors: ['spec.metrics[0].object.target.value Invalid autoscaler-target-positive']
  - {name: an object's average with no value from 1.36, release: '1.36', patch: *average}  # from the server's source
  - name: a behavior in an annotation
    patch:
      metadata:
        annotations:
          autoscaling.alpha.kubernetes.io/behavior: '{"ScaleUp": {"SelectPolicy": "Most", "Policies": [{"Type": "Pods", "Value": 0}, null]}}'
    errors:
      - spec.behavior.scaleUp.policies[0].periodSeconds Invalid range
      - spec.behavior.scaleUp.policies[0].value Invalid range
      - spec.behavior.scaleUp.policies[1].periodSeconds Invalid range
      - spec.behavior.scaleUp.policies[1].type NotSupported allowed-values
      - spec.behavior.scaleUp.policies[1].value Invalid range
      - spec.behavior.scaleUp.selectPolicy NotSupported allowed-values
  - name: a behavior that cannot be read is passed over
    patch: {metadata: {annotations: {autoscaling.alpha.kubernetes.io/behavior: '{"ScaleUp": {"Policies": 1}}'}}}
