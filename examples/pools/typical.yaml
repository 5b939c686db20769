# An autoscaled pool for one team, with a disk for container images.
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: web-tke, namespace: team-a}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: tencent}
  forProvider:
    clusterID: cls-00000001
    machine: {instanceTypes: [S5.LARGE8]}
    scaling: {autoscaling: {min: 2, max: 10}}
    network: {subnetIDs: [subnet-00000001], securityGroupIDs: [sg-00000001]}
    login: {keyPair: skey-00000001}
    os: tlinux3.1x86_64
    runtime: {name: containerd}
    systemDisk: {type: Fast, sizeGiB: 50}
    dataDisks: [{type: Fast, sizeGiB: 100, usage: Runtime}]
    labels: {team: web}
    taints: [{key: dedicated, value: web, effect: NoSchedule}]
    tags: {env: prod}
---
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: web-cce, namespace: team-a}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: huawei}
  forProvider:
    clusterID: 11111111-1111-4111-8111-111111111111
    machine: {instanceTypes: [c7.xlarge.2]}
    scaling: {autoscaling: {min: 2, max: 10}}
    network: {subnetIDs: [22222222-2222-4222-8222-222222222222], securityGroupIDs: [33333333-3333-4333-8333-333333333333]}
    login: {keyPair: kp}
    os: EulerOS 2.9
    runtime: {name: containerd}
    systemDisk: {type: Fast, sizeGiB: 50}
    dataDisks: [{type: Fast, sizeGiB: 100, usage: Runtime}]
    labels: {team: web}
    taints: [{key: dedicated, value: web, effect: NoSchedule}]
    tags: {env: prod}
