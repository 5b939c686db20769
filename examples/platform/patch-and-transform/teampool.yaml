apiVersion: example.org/v1alpha1
kind: TeamPool
metadata:
  name: search
  namespace: default
spec:
  nodes: 2
