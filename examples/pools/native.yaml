# A native TKE pool, whose nodes TKE repairs by itself.
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: native, namespace: team-a}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: tencent}
  forProvider:
    clusterID: cls-00000001
    machine: {instanceTypes: [S5.LARGE8, SA2.LARGE8]}
    scaling: {autoscaling: {min: 2, max: 10}}
    network: {subnetIDs: [subnet-00000001, subnet-00000002], securityGroupIDs: [sg-00000001]}
    login: {keyPair: skey-00000001}
    systemDisk: {type: Fast, sizeGiB: 50, encrypted: true}
    dataDisks: [{type: Fast, sizeGiB: 100, usage: Runtime}]
    labels: {team: web}
    tencent:
      type: Native
      spreadPolicy: EQUALITY
      native:
        autoRepair: true
        healthCheckPolicy: repair-nodes # A policy of the cluster, which says what to repair.
        kernelArgs: {net.core.somaxconn: "4096"}
