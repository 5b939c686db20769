# The least that a pool needs. Only the ids and the config differ between the clouds.
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: minimal-tke, namespace: team-a}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: tencent}
  forProvider:
    clusterID: cls-00000001
    machine: {cpu: 4, memoryGiB: 8}
    scaling: {replicas: 2}
    network: {subnetIDs: [subnet-00000001], securityGroupIDs: [sg-00000001]}
    login: {keyPair: skey-00000001}
---
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: minimal-cce, namespace: team-a}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: huawei}
  forProvider:
    clusterID: 11111111-1111-4111-8111-111111111111
    machine: {cpu: 4, memoryGiB: 8}
    scaling: {replicas: 2}
    network: {subnetIDs: [22222222-2222-4222-8222-222222222222], securityGroupIDs: [33333333-3333-4333-8333-333333333333]}
    login: {keyPair: kp}
