# Applying these ERASES the two servers: both clouds reinstall what they attach.
# The ids are those of the simulator's spare servers.
# On a shared config, allow.adoptFrom must list the namespace.
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodeAttachment
metadata: {name: spare-tke, namespace: default}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: tencent}
  forProvider:
    clusterID: cls-00000001
    serverID: ins-spare001
    allowErase: true
    login: {keyPair: skey-00000001}
    securityGroupID: sg-00000001
    dataDisks:
      - {type: Balanced, sizeGiB: 100, partition: /dev/vdb, usage: Runtime}
    labels: {team: batch}
    # pool: {nodePoolRef: {name: web}}
---
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodeAttachment
metadata: {name: spare-cce, namespace: default}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: huawei}
  forProvider:
    clusterID: 11111111-1111-4111-8111-111111111111
    serverID: 66666666-6666-4666-8666-000000000001
    allowErase: true  # On CCE, deleting this object erases the server once more.
    login: {keyPair: kp}
    dataDisks:
      - {type: Balanced, sizeGiB: 100, usage: Runtime}
    labels: {team: batch}
    # pool: {nodePoolRef: {name: web}, allowDestroy: true}
