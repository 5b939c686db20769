// Package config keeps a provider config from being deleted while pools use it.
package config

import (
	"github.com/crossplane/crossplane-runtime/v2/pkg/event"
	"github.com/crossplane/crossplane-runtime/v2/pkg/logging"
	"github.com/crossplane/crossplane-runtime/v2/pkg/reconciler/providerconfig"
	"github.com/crossplane/crossplane-runtime/v2/pkg/resource"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
)

// Setup adds a controller for each kind of config. Both count the one kind of usage that pools make.
func Setup(mgr ctrl.Manager, log logging.Logger, recorder event.Recorder) error {
	for kind, object := range map[string]client.Object{
		v1alpha1.ProviderConfigKind:        &v1alpha1.ProviderConfig{},
		v1alpha1.ClusterProviderConfigKind: &v1alpha1.ClusterProviderConfig{},
	} {
		reconciler := providerconfig.NewReconciler(mgr, resource.ProviderConfigKinds{
			Config:    v1alpha1.GroupVersion.WithKind(kind),
			Usage:     v1alpha1.GroupVersion.WithKind(v1alpha1.ProviderConfigUsageKind),
			UsageList: v1alpha1.GroupVersion.WithKind(v1alpha1.ProviderConfigUsageKind + "List"),
		}, providerconfig.WithLogger(log), providerconfig.WithRecorder(recorder))
		err := ctrl.NewControllerManagedBy(mgr).
			Named(providerconfig.ControllerName(kind)).
			For(object).
			Watches(&v1alpha1.ProviderConfigUsage{}, &resource.EnqueueRequestForProviderConfig{Kind: kind}).
			Complete(reconciler)
		if err != nil {
			return err
		}
	}
	return nil
}
