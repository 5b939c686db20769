# Two zones. On TKE the subnets decide the zones and nodes are spread evenly. On CCE
# the minimum starts in the first zone, and the autoscaler grows the pool into both.
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: zones-tke, namespace: team-a}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: tencent}
  forProvider:
    clusterID: cls-00000001
    machine: {cpu: 4, memoryGiB: 8}
    scaling: {autoscaling: {min: 2, max: 10}}
    network: {subnetIDs: [subnet-00000001, subnet-00000002], securityGroupIDs: [sg-00000001]}
    login: {keyPair: skey-00000001}
    tencent: {spreadPolicy: EQUALITY}
---
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: zones-cce, namespace: team-a}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: huawei}
  forProvider:
    clusterID: 11111111-1111-4111-8111-111111111111
    machine: {cpu: 4, memoryGiB: 8}
    scaling: {autoscaling: {min: 2, max: 10}}
    network: {zones: [cn-north-4a, cn-north-4b], subnetIDs: [22222222-2222-4222-8222-222222222222]}
    login: {keyPair: kp}
