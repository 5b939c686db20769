# An API of your own over NodePool, with no code.
apiVersion: apiextensions.crossplane.io/v2
kind: CompositeResourceDefinition
metadata:
  name: teampools.example.org
spec:
  group: example.org
  scope: Namespaced
  names: {kind: TeamPool, plural: teampools}
  versions:
    - name: v1alpha1
      served: true
      referenceable: true
      additionalPrinterColumns:
        - {name: READY-NODES, type: integer, jsonPath: .status.readyNodes}
      schema:
        openAPIV3Schema:
          type: object
          required: [spec]
          properties:
            spec:
              type: object
              required: [nodes]
              properties:
                nodes: {type: integer, minimum: 0, maximum: 20}
            status:
              type: object
              properties:
                readyNodes: {type: integer}
