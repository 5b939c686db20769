# The same API without a claim. Each cluster autoscales from 1 to 5 nodes.
apiVersion: platform.nodepool.crossplane.io/v1alpha1
kind: WorkerPool
metadata:
  name: batch
  namespace: default
spec:
  placements:
    - cluster: tke
    - cluster: cce
  machine: {cpu: 4, memoryGiB: 8}
  scaling:
    autoscaling: {min: 2, max: 10}
  labels: {team: batch}
