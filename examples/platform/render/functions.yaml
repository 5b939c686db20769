# For `crossplane composition render` only. The Development runtime calls a
# function that you have started, and pulls no package.
apiVersion: pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-nodepool
  annotations:
    render.crossplane.io/runtime: Development
    render.crossplane.io/runtime-development-target: 127.0.0.1:9443
spec:
  package: registry.invalid/function-nodepool:v0.0.0
---
apiVersion: pkg.crossplane.io/v1
kind: Function
metadata:
  name: function-patch-and-transform
  annotations:
    render.crossplane.io/runtime: Development
    render.crossplane.io/runtime-development-target: 127.0.0.1:9444
spec:
  package: xpkg.crossplane.io/crossplane-contrib/function-patch-and-transform:v0.11.3
