# One pool on each cloud. Only the config and the clouds' own ids differ.
apiVersion: v1
kind: List
items:
  - apiVersion: nodepool.crossplane.io/v1alpha1
    kind: NodePool
    metadata: {name: web-tke, namespace: default}
    spec:
      providerConfigRef: {kind: ClusterProviderConfig, name: tencent}
      forProvider:
        <<: &web
          machine: {cpu: 4, memoryGiB: 8}
          scaling: {replicas: 3}
          systemDisk: {type: Fast, sizeGiB: 50}
          labels: {team: web}
        clusterID: cls-00000001
        network:
          subnetIDs: [subnet-00000001]
          securityGroupIDs: [sg-00000001]
        login: {keyPair: skey-00000001}

  - apiVersion: nodepool.crossplane.io/v1alpha1
    kind: NodePool
    metadata: {name: web-cce, namespace: default}
    spec:
      providerConfigRef: {kind: ClusterProviderConfig, name: huawei}
      forProvider:
        <<: *web
        clusterID: 11111111-1111-4111-8111-111111111111
        network:
          subnetIDs: [22222222-2222-4222-8222-222222222222]
          securityGroupIDs: [33333333-3333-4333-8333-333333333333]
        login: {keyPair: kp}
