package secrets

import (
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/connect"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

func TestNeededForDeletion(t *testing.T) {
	configIn := func(namespace string) (config connect.Config) {
		config.Credentials.SecretRef = &xpv2.SecretReference{Namespace: namespace, Name: "keys"}
		for _, cluster := range []string{"ours", "another"} {
			config.ClusterAccess.Kubeconfigs = append(config.ClusterAccess.Kubeconfigs,
				v1alpha1.Kubeconfig{ClusterID: cluster, SecretRef: v1alpha1.SecretKeyRef{Namespace: namespace, Name: cluster}})
		}
		return config
	}
	pool := func(drain *model.Drain, policies ...xpv2.ManagementAction) v1alpha1.Managed {
		p := &v1alpha1.NodePool{}
		p.Spec.ForProvider, p.Spec.ManagementPolicies = model.Spec{ClusterID: "ours", Drain: drain}, policies
		return p
	}
	own := &model.Drain{KubeconfigSecretRef: model.SecretKeyRef{Name: "own"}}
	attachment := &v1alpha1.NodeAttachment{}
	attachment.Spec.ForProvider.Drain = own

	for name, tc := range map[string]struct {
		object v1alpha1.Managed
		config connect.Config
		want   []string
	}{
		"ThoseOfTheNamespacesConfig": {pool(nil), configIn("team"), []string{"team/keys", "team/ours"}},
		"NoneOfAnotherNamespace":     {pool(own), configIn("system"), []string{"team/own"}},
		"ADrainMayNameNone":          {pool(&model.Drain{}), configIn("system"), nil},
		"AnAttachmentDrainsToo":      {attachment, connect.Config{}, []string{"team/own"}},
		"NoneIfThePoolStays":         {pool(own, xpv2.ManagementActionObserve), configIn("team"), nil},
	} {
		tc.object.SetNamespace("team")
		var got []string
		for _, key := range neededForDeletion(tc.object, tc.config) {
			got = append(got, key.String())
		}
		if diff := cmp.Diff(tc.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
