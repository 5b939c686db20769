apiVersion: meta.pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-nodepool
  annotations:
    meta.crossplane.io/license: Apache-2.0
    meta.crossplane.io/description: Composes the NodePools of a NodePoolClaim or a WorkerPool.
spec:
  capabilities: [composition]
  crossplane:
    version: ">=v2.4.3-0, <v3.0.0-0"
