# Stands in for what `kubelith export` writes: a cluster whose quota has no room for the pods of manifests/shop.yaml.
#   kubelith validate --cluster examples/cluster.yaml examples/manifests/shop.yaml
apiVersion: v1
kind: Namespace
metadata:
  name: default
  labels: {pod-security.kubernetes.io/enforce: baseline}
---
apiVersion: v1
kind: ResourceQuota
metadata:
  name: compute
  namespace: default
spec:
  hard: {requests.cpu: 500m}
