# What Crossplane makes of ../claim-two-clouds.yaml. Rendering takes this form:
# the claim's spec, with the claim itself named in claimRef.
apiVersion: platform.nodepool.crossplane.io/v1alpha1
kind: XNodePool
metadata:
  name: api
spec:
  claimRef:
    apiVersion: platform.nodepool.crossplane.io/v1alpha1
    kind: NodePoolClaim
    namespace: default
    name: api
  placements:
    - {cluster: tke, weight: 2}
    - {cluster: cce, weight: 1}
  machine: {cpu: 4, memoryGiB: 8}
  scaling: {replicas: 6}
  labels: {team: api}
