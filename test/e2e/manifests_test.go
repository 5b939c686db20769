//go:build e2e

package e2e

import (
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/sim"
)

const (
	claimKind      = "NodePoolClaim"
	workerPoolKind = "WorkerPool"
)

var platformAPI = schema.GroupVersion{Group: "platform.nodepool.crossplane.io", Version: "v1alpha1"}

const siteManifest = `
{apiVersion: v1, kind: Namespace, metadata: {name: $site}}
---
apiVersion: nodepool.crossplane.io/v1alpha1
kind: ClusterProviderConfig
metadata: {name: $site}
spec:
  cloud: $cloud
  region: $region
  endpoint: $endpoint
  credentials:
    source: Secret
    secretRef: {namespace: crossplane-system, name: $site}
---
apiVersion: apiextensions.crossplane.io/v1beta1
kind: EnvironmentConfig
metadata: {name: $site}
data:
  providerConfigRef: {kind: ClusterProviderConfig, name: $site}
  forProvider:
    clusterID: $cluster
    network: {subnetIDs: [$subnet], securityGroupIDs: [$securityGroup]}
    login: {keyPair: $keyPair}
`

// poolManifest is a small pool of two nodes.
const poolManifest = `
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata: {name: web, namespace: $site}
spec:
  providerConfigRef: {kind: ClusterProviderConfig, name: $site}
  forProvider:
    clusterID: $cluster
    machine: {instanceTypes: [$type]}
    network: {subnetIDs: [$subnet], securityGroupIDs: [$securityGroup]}
    login: {keyPair: $keyPair}
    labels: {team: web}
    scaling: {replicas: 2}
`

// observerManifest takes the id of a pool.
const observerManifest = `
apiVersion: nodepool.crossplane.io/v1alpha1
kind: NodePool
metadata:
  name: web
  namespace: $site
  annotations: {crossplane.io/external-name: %q}
spec:
  managementPolicies: [Observe]
  providerConfigRef: {kind: ClusterProviderConfig, name: $site}
  forProvider: {clusterID: $cluster}
`

const claimManifest = `
apiVersion: platform.nodepool.crossplane.io/v1alpha1
kind: NodePoolClaim
metadata: {name: web, namespace: $site}
spec:
  cluster: $site
  machine: {cpu: 4, memoryGiB: 8}
  scaling: {replicas: 2}
  labels: {team: web}
`

// ownConfigManifest can name no endpoint, so its Secret must never exist:
// with keys, a pool that used it would call the real cloud.
const ownConfigManifest = `
apiVersion: nodepool.crossplane.io/v1alpha1
kind: ProviderConfig
metadata: {name: $site, namespace: $site}
spec:
  cloud: $cloud
  region: $region
  credentials: {source: Secret, secretRef: {name: never-created}}
`

// install applies what a platform team would: credentials, a config and a cluster description.
func (s *site) install() {
	s.t.Helper()
	s.useKey(s.key)
	s.apply(siteManifest)
}

// useKey ends each value with a newline, as `echo` does.
func (s *site) useKey(key sim.Key) {
	s.t.Helper()
	s.apply(fmt.Sprintf(`
apiVersion: v1
kind: Secret
metadata: {name: $site, namespace: crossplane-system}
stringData: {accessKeyID: "%s\n", secretAccessKey: "%s\n"}`, key.ID, key.Secret))
}

func (s *site) allowAdoption() {
	s.t.Helper()
	s.patch(s.config(), "spec: {allow: {adoptFrom: [$site]}}")
}

// These return an object that holds only its name.

func (s *site) pool(name string) *v1alpha1.NodePool {
	return &v1alpha1.NodePool{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: name}}
}

func (s *site) web() *v1alpha1.NodePool { return s.pool("web") }

func (s *site) config() *v1alpha1.ClusterProviderConfig {
	return &v1alpha1.ClusterProviderConfig{ObjectMeta: metav1.ObjectMeta{Name: s.name}}
}

func (s *site) ownConfig() *v1alpha1.ProviderConfig {
	return &v1alpha1.ProviderConfig{ObjectMeta: metav1.ObjectMeta{Namespace: s.name, Name: s.name}}
}

func (s *site) namespace() *corev1.Namespace {
	return &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: s.name}}
}

func (s *site) platform(kind, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(platformAPI.WithKind(kind))
	object.SetNamespace(s.name)
	object.SetName(name)
	return object
}
