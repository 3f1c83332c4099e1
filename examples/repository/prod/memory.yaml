# Wrong on purpose: it raises the request past the limit that the base sets.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  template:
    spec:
      containers:
        - name: web
          resources:
            requests: {memory: 2Gi}
