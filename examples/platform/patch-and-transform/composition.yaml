apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata:
  name: teampools.example.org
spec:
  compositeTypeRef: {apiVersion: example.org/v1alpha1, kind: TeamPool}
  mode: Pipeline
  pipeline:
    - step: compose-node-pool
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: pool
            base:
              apiVersion: nodepool.crossplane.io/v1alpha1
              kind: NodePool
              spec:
                providerConfigRef: {kind: ClusterProviderConfig, name: tencent}
                forProvider:
                  clusterID: cls-00000001
                  machine: {cpu: 4, memoryGiB: 8}
                  network:
                    subnetIDs: [subnet-00000001]
                    securityGroupIDs: [sg-00000001]
                  login: {keyPair: skey-00000001}
                  systemDisk: {type: Fast, sizeGiB: 50}
            patches:
              # Always set the name. A pool is found by its NodePool's namespace
              # and name, and one that Crossplane generates would differ after a
              # restore, which buys every node again.
              - type: FromCompositeFieldPath
                fromFieldPath: metadata.name
                toFieldPath: metadata.name
                transforms:
                  - type: string
                    string: {type: Format, fmt: "teampool-%s"}
              # Namespaces share the cluster, so the cloud's name covers both.
              - type: CombineFromComposite
                combine:
                  strategy: string
                  variables:
                    - fromFieldPath: metadata.namespace
                    - fromFieldPath: metadata.name
                  string: {fmt: "%s/%s"}
                toFieldPath: spec.forProvider.name
                transforms:
                  - type: string
                    string: {type: Convert, convert: ToSha256}
                  - type: string
                    string: {type: Format, fmt: "team-%.12s"}
              - type: FromCompositeFieldPath
                fromFieldPath: spec.nodes
                toFieldPath: spec.forProvider.scaling.replicas
              - type: ToCompositeFieldPath
                fromFieldPath: status.atProvider.nodes.ready
                toFieldPath: status.readyNodes
