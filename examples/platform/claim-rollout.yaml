# A claim whose nodes are drained and replaced, one at a time, when its machine is edited.
# ../workload.yaml puts pods on it.
apiVersion: platform.nodepool.crossplane.io/v1alpha1
kind: NodePoolClaim
metadata:
  name: web
  namespace: team-a
spec:
  cluster: tke
  machine: {cpu: 4, memoryGiB: 8}
  scaling: {replicas: 3}
  labels: {team: web}
  updateStrategy: {type: RollingUpdate, maxSurge: 1}
