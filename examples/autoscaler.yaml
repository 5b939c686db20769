# One ClusterAutoscaler for each cluster. Options that are left out stay as they are.
# On a shared config, allow.adoptFrom must list the namespace.
apiVersion: nodepool.crossplane.io/v1alpha1
kind: ClusterAutoscaler
metadata: {name: tke, namespace: default}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: tencent}
  forProvider:
    clusterID: cls-00000001
    scaleDown: {enabled: true, utilizationPercent: 40, unneededMinutes: 15}
    tencent: {expander: least-waste}
---
# On CCE this also installs the autoscaler add-on, if the cluster lacks it.
apiVersion: nodepool.crossplane.io/v1alpha1
kind: ClusterAutoscaler
metadata: {name: cce, namespace: default}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: huawei}
  forProvider:
    clusterID: 11111111-1111-4111-8111-111111111111
    scaleDown: {enabled: true, utilizationPercent: 40, unneededMinutes: 15}
    huawei: {maxNodes: 200}
