# The provider's kinds start inactive. Crossplane's default policy activates
# them too, but an installation may have turned that one off.
apiVersion: apiextensions.crossplane.io/v1alpha1
kind: ManagedResourceActivationPolicy
metadata:
  name: configuration-nodepool
spec:
  activate: ["*.nodepool.crossplane.io"]
