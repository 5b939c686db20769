//go:build e2e

package e2e

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/nodepools/provider-nodepool/cluster/plane"
)

func fetch(address, path string) (string, error) {
	reply, err := http.Get("http://" + address + path)
	if err != nil {
		return "", err
	}
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	if err == nil && reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("%s: %s", reply.Status, body)
	}
	return string(body), err
}

func TestAStandbyIsReadyAndOnlyTheLeaderCountsPools(t *testing.T) {
	s := bothSites(t)[0]
	withoutProvider(t, func() {
		start := func(name string) *plane.Provider {
			replica, err := shared.StartProvider(t.Context(), name+"-"+s.name, providerArgs...)
			must(t, err)
			s.await(name+" to be ready", func() error { _, err := fetch(replica.HealthAddress, "/readyz"); return err })
			return replica
		}
		// A clean stop frees the lease for the next test.
		leader := start("leader")
		defer func() { must(t, leader.Terminate(t.Context())) }()
		s.createWeb()
		standby := start("standby")
		defer standby.Kill()

		s.await("the leader's metrics", func() error {
			page, _ := fetch(leader.MetricsAddress, "/metrics")
			return contains(page,
				fmt.Sprintf(`nodepool_pools{cloud=%q,ready="true",state="UpToDate",synced="true"} 1`, s.Name),
				fmt.Sprintf(`nodepool_cloud_calls_total{cloud=%q,operation=%q,outcome="ok"} 1`, s.Name, s.CreateCall),
				"nodepool_stale_pools 0")
		})
		page, err := fetch(standby.MetricsAddress, "/metrics")
		must(t, err)
		if strings.Contains(page, "nodepool_pools") {
			t.Error("the standby counts pools too")
		}
	})
}
