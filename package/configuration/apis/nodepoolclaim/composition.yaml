apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: xnodepools.platform.nodepool.crossplane.io
spec:
  compositeTypeRef:
    apiVersion: platform.nodepool.crossplane.io/v1alpha1
    kind: XNodePool
  mode: Pipeline
  pipeline:
    - step: compose-node-pools
      functionRef:
        name: function-nodepool
