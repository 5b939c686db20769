# TKE encrypts data disks with its own key. CCE also encrypts the system disk, and takes your key.
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: encrypted-tke, namespace: team-a}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: tencent}
  forProvider:
    clusterID: cls-00000001
    machine: {cpu: 4, memoryGiB: 8}
    scaling: {replicas: 2}
    network: {subnetIDs: [subnet-00000001], securityGroupIDs: [sg-00000001]}
    login: {keyPair: skey-00000001}
    dataDisks:
      - {type: Fast, sizeGiB: 100, usage: Runtime, encrypted: true}
---
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: encrypted-cce, namespace: team-a}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: huawei}
  forProvider:
    clusterID: 11111111-1111-4111-8111-111111111111
    machine: {cpu: 4, memoryGiB: 8}
    scaling: {replicas: 2}
    network: {subnetIDs: [22222222-2222-4222-8222-222222222222], securityGroupIDs: [33333333-3333-4333-8333-333333333333]}
    login: {keyPair: kp}
    systemDisk: {encrypted: true, kmsKeyID: 55555555-5555-4555-8555-555555555555}
    dataDisks:
      - {type: Fast, sizeGiB: 100, usage: Runtime, encrypted: true, kmsKeyID: 55555555-5555-4555-8555-555555555555}
