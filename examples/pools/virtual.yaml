# A virtual TKE pool. It has no servers: each pod is billed for itself.
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: virtual, namespace: team-a}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: tencent}
  forProvider:
    clusterID: cls-00000001
    network: {subnetIDs: [subnet-00000001], securityGroupIDs: [sg-00000001]}
    labels: {team: batch}
    taints: [{key: serverless, effect: NoSchedule}]
    tencent: {type: Virtual}
