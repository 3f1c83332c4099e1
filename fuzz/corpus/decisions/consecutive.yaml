# Four devices with consecutive ids. gpu-2 is in use, so the claim gets gpu-3 to gpu-6:
#   kubelith allocate --node node-1 --feature-gates DRACELDeviceConstraint=true examples/devices/consecutive.yaml
apiVersion: v1
kind: Node
metadata:
  name: node-1
---
apiVersion: resource.k8s.io/v1
kind: DeviceClass
metadata:
  name: gpu
spec:
  selectors:
    - cel:
        expression: device.driver == "gpu.example.com"
---
apiVersion: resource.k8s.io/v1
kind: ResourceSlice
metadata:
  name: node-1-gpus
spec:
  driver: gpu.example.com
  nodeName: node-1
  pool: {name: node-1, generation: 1, resourceSliceCount: 1}
  devices:
    - {name: gpu-0, attributes: {id: {int: 0}}}
    - {name: gpu-1, attributes: {id: {int: 1}}}
    - {name: gpu-2, attributes: {id: {int: 2}}}
    - {name: gpu-3, attributes: {id: {int: 3}}}
    - {name: gpu-4, attributes: {id: {int: 4}}}
    - {name: gpu-5, attributes: {id: {int: 5}}}
    - {name: gpu-6, attributes: {id: {int: 6}}}
    - {name: gpu-7, attributes: {id: {int: 7}}}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata:
  name: running
spec:
  devices:
    requests:
      - name: gpu
        exactly: {deviceClassName: gpu}
status:
  allocation:
    devices:
      results:
        - {request: gpu, driver: gpu.example.com, pool: node-1, device: gpu-2}
---
apiVersion: resource.k8s.io/v1
kind: ResourceClaim
metadata:
  name: four-in-a-row
spec:
  devices:
    requests:
      - name: gpus
        exactly: {deviceClassName: gpu, count: 4}
    constraints:
      - requests: [gpus]
        cel:
          expression: |
            cel.bind(ids, devices.map(d, d.attributes["gpu.example.com"].id), ids.max() - ids.min() == 3)
