# Four nodes on TKE and two on CCE. If one cloud sells out, the other makes up for it.
apiVersion: platform.nodepool.crossplane.io/v1alpha1
kind: NodePoolClaim
metadata:
  name: api
  namespace: default
spec:
  placements:
    - {cluster: tke, weight: 2}
    - {cluster: cce, weight: 1}
  machine: {cpu: 4, memoryGiB: 8}
  scaling: {replicas: 6}
  labels: {team: api}
