apiVersion: meta.pkg.crossplane.io/v1
kind: Configuration
metadata:
  name: configuration-nodepool
  annotations:
    meta.crossplane.io/license: Apache-2.0
    meta.crossplane.io/description: NodePoolClaim and WorkerPool, which ask for nodes on Tencent TKE and Huawei CCE.
spec:
  crossplane:
    version: ">=v2.4.3-0, <v3.0.0-0"
  # cluster/xpkg adds dependsOn: the provider and the function, in the registry
  # and at the version of this package.
