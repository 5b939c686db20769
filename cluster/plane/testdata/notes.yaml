# The smallest platform API: a Note claim that composes a ConfigMap.
apiVersion: apiextensions.crossplane.io/v1
kind: CompositeResourceDefinition
metadata: {name: xnotes.example.org}
spec:
  group: example.org
  names: {kind: XNote, plural: xnotes}
  claimNames: {kind: Note, plural: notes}
  versions:
    - name: v1
      served: true
      referenceable: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
                text: {type: string}
---
apiVersion: apiextensions.crossplane.io/v1
kind: Composition
metadata: {name: note}
spec:
  compositeTypeRef: {apiVersion: example.org/v1, kind: XNote}
  mode: Pipeline
  pipeline:
    - step: compose
      functionRef: {name: function-patch-and-transform}
      input:
        apiVersion: pt.fn.crossplane.io/v1beta1
        kind: Resources
        resources:
          - name: note
            base:
              apiVersion: v1
              kind: ConfigMap
              metadata: {name: note, namespace: default}
            patches:
              - {type: FromCompositeFieldPath, fromFieldPath: spec.text, toFieldPath: data.text}
            readinessChecks:
              - type: None
