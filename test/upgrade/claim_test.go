package upgrade

import (
	"fmt"
	"strings"
	"testing"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/platform"
)

// A pool is marked with its NodePool's name, so another name would buy every pool again.
func TestComposedNamesAndLabels(t *testing.T) {
	long := strings.Repeat("abcdefghi-", 5) + "z"
	for _, c := range []struct{ kind, name, cluster, wantObject, wantPool string }{
		{"NodePoolClaim", "web", "tke", "web-tke-c5179475ec10", "web-c5179475ec10"},
		{"WorkerPool", "web", "tke", "web-tke-1cec0b98de15", "web-1cec0b98de15"},
		{"WorkerPool", "1st.batch", "cce.north", "1st-batch-cce-north-15d43529e064", "p1st-batch-15d43529e064"},
		{"NodePoolClaim", long, long, "abcdefghi-abcdefghi-abcdefghi-abcdefghi-abcdefghi-9f887d766ef4", "abcdefghi-ab-9f887d766ef4"},
		{"NodePoolClaim", "x" + long, "x" + long, "xabcdefghi-abcdefghi-abcdefghi-xabcdefghi-abcdefgh-d37b9c7d160d", "xabcdefghi-a-d37b9c7d160d"},
	} {
		claim := parseClaim(t, c.kind, c.name, fmt.Sprintf(`"cluster":%q`, c.cluster))
		pool := expand(t, claim, nil)[0]
		same(t, "namespace", "team-a", pool.Namespace)
		same(t, "NodePool's name", c.wantObject, pool.Name)
		same(t, "cloud pool's name", c.wantPool, pool.Spec.ForProvider.Name)
		same(t, "labels", map[string]string{"platform.nodepool.crossplane.io/cluster": c.cluster}, pool.Labels)
	}
}

func TestCompositeNamesPoolsAfterItsClaim(t *testing.T) {
	composite := parseClaim(t, "XNodePool", "web-x7k2p", `"cluster":"tke","claimRef":{"kind":"NodePoolClaim","namespace":"team-a","name":"web"}`)
	same(t, "NodePool's name", "web-tke-c5179475ec10", expand(t, composite, nil)[0].Name)
}

func TestShortageIsRememberedInAnAnnotation(t *testing.T) {
	claim := parseClaim(t, "WorkerPool", "web", `"placements":[{"cluster":"cce"},{"cluster":"tke"}]`)
	const supplied = "platform.nodepool.crossplane.io/supplied"
	observed := expand(t, claim, nil)
	observed[0].Annotations = map[string]string{supplied: "1"}
	decodeStrictly(t, []byte(`{"nodes":{"desired":3,"total":1,"ready":1}}`), &observed[0].Status.AtProvider)

	pools := expand(t, claim, observed)
	same(t, "annotation of the short pool", "1", pools[0].Annotations[supplied])
	same(t, "size of the other pool", 5, *pools[1].Spec.ForProvider.Scaling.Replicas)
}

func parseClaim(t *testing.T, kind, name, placement string) platform.Claim {
	t.Helper()
	claim, err := platform.ParseClaim(fmt.Appendf(nil, `{"apiVersion":"platform.nodepool.crossplane.io/v1alpha1","kind":%q,
		"metadata":{"namespace":"team-a","name":%q},"spec":{"machine":{"cpu":2,"memoryGiB":4},"scaling":{"replicas":6},%s}}`, kind, name, placement))
	must(t, err)
	return claim
}

func expand(t *testing.T, claim platform.Claim, observed []*v1alpha1.NodePool) []*v1alpha1.NodePool {
	t.Helper()
	descriptions := map[string]platform.Description{}
	for _, cluster := range claim.Clusters() {
		description, err := platform.ParseDescription(fmt.Appendf(nil, `{"metadata":{"name":%q},
			"data":{"providerConfigRef":{"kind":"ClusterProviderConfig","name":"cloud"},"forProvider":{"clusterID":"cls-00000001"}}}`, cluster))
		must(t, err)
		descriptions[cluster] = description
	}
	expansion, err := platform.Expand(claim, descriptions, observed)
	must(t, err)
	return expansion.Pools
}
