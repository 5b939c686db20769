# Three nodes on TKE. With `cluster: cce`, the same claim runs on CCE.
apiVersion: platform.nodepool.crossplane.io/v1alpha1
kind: NodePoolClaim
metadata:
  name: web
  namespace: default
spec:
  cluster: tke
  machine: {cpu: 4, memoryGiB: 8}
  scaling: {replicas: 3}
  dataDisks:
    - {type: Balanced, sizeGiB: 200, mountPath: /data}
  labels: {team: web}
  taints:
    - {key: dedicated, value: web, effect: NoSchedule}
