# Spot servers. The price is for a server and hour, in the account's currency.
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: spot-tke, namespace: team-a}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: tencent}
  forProvider:
    clusterID: cls-00000001
    machine: {cpu: 4, memoryGiB: 8}
    scaling: {replicas: 2}
    network: {subnetIDs: [subnet-00000001], securityGroupIDs: [sg-00000001]}
    login: {keyPair: skey-00000001}
    billing: {spot: {maxPrice: "0.50"}}
    taints: [{key: spot, value: "true", effect: PreferNoSchedule}]
---
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: spot-cce, namespace: team-a}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: huawei}
  forProvider:
    clusterID: 11111111-1111-4111-8111-111111111111
    machine: {cpu: 4, memoryGiB: 8}
    scaling: {replicas: 2}
    network: {subnetIDs: [22222222-2222-4222-8222-222222222222], securityGroupIDs: [33333333-3333-4333-8333-333333333333]}
    login: {keyPair: kp}
    billing: {spot: {maxPrice: "0.50"}}
    taints: [{key: spot, value: "true", effect: PreferNoSchedule}]
