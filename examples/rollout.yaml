# A pool whose nodes are replaced when its OS or instance type is edited.
# It applies as it is after `make up`, and workload.yaml puts pods on it.
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: web, namespace: team-a}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: tencent}
  forProvider:
    clusterID: cls-00000001
    machine:
      instanceTypes: [S5.MEDIUM4]
    network:
      subnetIDs: [subnet-00000001]
      securityGroupIDs: [sg-00000001]
    login: {keyPair: skey-00000001}
    labels: {team: web}
    scaling:
      autoscaling: {min: 3, max: 10}
    updateStrategy:
      type: RollingUpdate
      maxSurge: 25%
      maxUnavailable: 0
    drain:
      deleteEmptyDirData: true # without it, a pod with an emptyDir holds its node
