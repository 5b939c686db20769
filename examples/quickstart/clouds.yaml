# The simulator's two accounts, as `cloudsim --listen 127.0.0.1:8443` serves them.
apiVersion: v1
kind: Secret
metadata: {name: simulator, namespace: crossplane-system}
stringData: {accessKeyID: demo, secretAccessKey: demo-secret}
---
apiVersion: nodepool.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata: {name: tencent}
spec:
  cloud: Tencent
  region: ap-guangzhou
  endpoint: http://127.0.0.1:8443
  allow: {adoptFrom: [default]}
  credentials:
    source: Secret
    secretRef: {namespace: crossplane-system, name: simulator}
---
apiVersion: nodepool.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata: {name: huawei}
spec:
  cloud: Huawei
  region: cn-north-4
  endpoint: http://127.0.0.1:8443
  allow: {adoptFrom: [default]}
  credentials:
    source: Secret
    secretRef: {namespace: crossplane-system, name: simulator}
