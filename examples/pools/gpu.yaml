# One GPU a node. TKE installs the driver for each pool; on CCE the cluster's GPU add-on does.
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: gpu-tke, namespace: team-a}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: tencent}
  forProvider:
    clusterID: cls-00000001
    machine: {cpu: 8, memoryGiB: 32, gpus: 1}
    scaling: {replicas: 1}
    network: {subnetIDs: [subnet-00000001], securityGroupIDs: [sg-00000001]}
    login: {keyPair: skey-00000001}
    taints: [{key: nvidia.com/gpu, value: present, effect: NoSchedule}]
    tencent:
      gpu:
        driver: {name: NVIDIA-Linux-x86_64-470.182.03.run, version: 470.182.03}
---
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: gpu-cce, namespace: team-a}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: huawei}
  forProvider:
    clusterID: 11111111-1111-4111-8111-111111111111
    machine: {cpu: 8, memoryGiB: 32, gpus: 1}
    scaling: {replicas: 1}
    network: {subnetIDs: [22222222-2222-4222-8222-222222222222], securityGroupIDs: [33333333-3333-4333-8333-333333333333]}
    login: {keyPair: kp}
    taints: [{key: nvidia.com/gpu, value: present, effect: NoSchedule}]
