//go:build e2e

package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
)

func TestPoolsAtRestCostNoKubernetesWrite(t *testing.T) {
	sites := bothSites(t)
	for _, s := range sites {
		s.apply(claimManifest)
	}
	for _, s := range sites {
		s.awaitClaimedPool()
		s.apply(typicalManifest)
	}
	for _, s := range sites {
		s.awaitReady("web", 2)
		s.sim.ResetCalls()
	}
	// Events are sent late, so the first spell may not be quiet. A write on each pass would leave none that is.
	sites[0].await("a quiet spell", func() error {
		before := kubernetesWrites(t)
		sites[0].awaitPolls(3)
		return equal(before, kubernetesWrites(t))
	})
	for _, s := range sites {
		s.check("the cloud was polled", equal(true, s.count(s.ListCall) > 1))
		s.wantWrites()
	}
}

// kubernetesWrites returns the provider's own counts of its requests, which,
// unlike resource versions, include the writes that change nothing.
func kubernetesWrites(t *testing.T) []string {
	metrics, err := fetch(shared.Provider.MetricsAddress, "/metrics")
	must(t, err)
	var counts []string
	for line := range strings.Lines(metrics) {
		if strings.HasPrefix(line, "rest_client_requests_total{") && !strings.Contains(line, `method="GET"`) {
			counts = append(counts, line)
		}
	}
	if len(counts) == 0 {
		t.Fatal("the provider's metrics count no writes at all")
	}
	return counts
}

func TestHangingAccountsDoNotDelayOthers(t *testing.T) {
	// Between them, the two accounts have more pools than the provider has workers.
	const poolsEach = 135
	hanging, healthy := bothSites(t), bothSites(t)
	var hung, abandoned atomic.Int32
	withoutProvider(t, func() {
		for _, s := range hanging {
			s.beforeReply.Store(new(func(r *http.Request) {
				hung.Add(1)
				<-r.Context().Done()
				abandoned.Add(1)
			}))
			for i := range poolsEach {
				s.apply(strings.Replace(poolManifest, "name: web", fmt.Sprintf("name: web-%d", i), 1))
			}
		}
	})
	// Deleted with the provider away, the pools never get to the cloud.
	defer withoutProvider(t, func() {
		for _, s := range hanging {
			s.finish()
		}
	})
	hanging[0].await("both accounts to hang", func() error { return equal(true, int(hung.Load()) >= len(hanging)) })

	for _, s := range healthy {
		s.apply(poolManifest)
	}
	for _, s := range healthy {
		s.awaitCall(s.CreateCall)
	}
	if abandoned.Load() > 0 {
		t.Error("the healthy accounts' pools were created only after a hanging call had timed out")
	}
	for _, s := range healthy {
		s.awaitReady("web", 2)
	}
}
