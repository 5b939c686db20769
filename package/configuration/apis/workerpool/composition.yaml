apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: workerpools.platform.nodepool.crossplane.io
spec:
  compositeTypeRef:
    apiVersion: platform.nodepool.crossplane.io/v1alpha1
    kind: WorkerPool
  mode: Pipeline
  pipeline:
    - step: compose-node-pools
      functionRef:
        name: function-nodepool
