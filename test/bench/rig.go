package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/cluster/plane"
	"github.com/nodepools/provider-nodepool/internal/sim"
)

const (
	// poll is the provider's default, which the run leaves as it is.
	poll    = time.Minute
	latency = 100 * time.Millisecond
)

// A rig is a fleet, the provider that manages it, and all that they run on.
type rig struct {
	*plane.Cluster
	fleet        []cluster
	clouds       *sim.Sim
	server       *httptest.Server
	traffic      *traffic
	provider     *plane.Provider
	pprofAddress string
}

func newRig(ctx context.Context, pools int, dir string) (*rig, error) {
	kube, err := plane.StartCluster(ctx, filepath.Join(dir, fmt.Sprint(pools)))
	if err != nil {
		return nil, err
	}
	r := &rig{Cluster: kube, fleet: newFleet(pools), traffic: newTraffic()}
	r.clouds = sim.New(sim.Options{
		Clusters: len(r.fleet)/2 - 1, RateLimits: true, NoRecord: true, BootTime: time.Millisecond, Transition: time.Millisecond,
	})
	r.server = httptest.NewServer(r.clouds)
	return r, nil
}

func (r *rig) close() {
	r.Stop()
	r.server.Close()
}

func (r *rig) size() int { return len(r.fleet) * poolsPerCluster }

// populate brings up the fleet and a provider that has seen all of it.
func (r *rig) populate(ctx context.Context) (err error) {
	if err := r.install(ctx); err != nil {
		return err
	}
	log.Printf("Creating %d pools in the clouds and on the API server ...", r.size())
	r.clouds.SetRateLimit(math.MaxInt32)
	if err := each(ctx, r.fleet, 50, func(ctx context.Context, c cluster) error {
		if err := c.create(ctx, r.clouds); err != nil {
			return err
		}
		return each(ctx, c.pools, 1, r.store)
	}); err != nil {
		return err
	}

	log.Print("Waiting for the provider to write every status ...")
	if r.pprofAddress, err = plane.FreeAddress(); err != nil {
		return err
	}
	if r.provider, err = r.StartProvider(ctx, "provider", "--pprof-address="+r.pprofAddress); err != nil {
		return err
	}
	if err := r.awaitChecked(ctx); err != nil {
		return err
	}
	// A config's usage gets its finalizer in a pool's second pass.
	if err := sleep(ctx, poll); err != nil {
		return err
	}
	return r.awaitQuiet(ctx)
}

// store gives the object its pool's id in status. Without that the provider would take
// it for a restored one, bid for every pool and hold edits back for ten minutes.
func (r *rig) store(ctx context.Context, pool *v1alpha1.NodePool) error {
	if err := r.Client.Create(ctx, pool); err != nil {
		return err
	}
	pool.Status.AtProvider.ID = poolID(pool)
	return r.Client.Status().Update(ctx, pool)
}

func (r *rig) install(ctx context.Context) error {
	var namespaces strings.Builder
	fmt.Fprintf(&namespaces, "{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n", plane.Namespace)
	for team := range poolsPerCluster {
		fmt.Fprintf(&namespaces, "---\n{apiVersion: v1, kind: Namespace, metadata: {name: %s}}\n", namespace(team))
	}
	return errors.Join(
		v1alpha1.AddToScheme(r.Client.Scheme()),
		r.ApplyFiles(ctx, filepath.Join(r.Tools.Checkout, "package", "provider", "crds")),
		r.Apply(ctx, "---\n"+namespaces.String()),
		r.UseSimulator(ctx, r.server.URL),
		r.forgoAccess(ctx, "tencent"),
		r.forgoAccess(ctx, "huawei"),
	)
}

// forgoAccess turns a config's checks of cluster access off. They come once in six hours, but
// the first ones take turns, so a large fleet would not come to rest for hours.
func (r *rig) forgoAccess(ctx context.Context, config string) error {
	patch := client.RawPatch(types.MergePatchType, []byte(`{"spec": {"clusterAccess": {"source": "None"}}}`))
	return r.Client.Patch(ctx, &v1alpha1.ClusterProviderConfig{ObjectMeta: metav1.ObjectMeta{Name: config}}, patch)
}

// awaitChecked waits until this run of the provider has found every pool in order.
func (r *rig) awaitChecked(ctx context.Context) error {
	// A scrape costs the provider more with a larger fleet.
	interval := max(time.Second, time.Duration(r.size())*time.Second/2000)
	return r.await(ctx, interval, func() error {
		page, err := r.providerMetrics(ctx)
		if err != nil {
			return err
		}
		good := page.sum("nodepool_pools", func(l labels) bool { return l["state"] == "UpToDate" && l["ready"] == "true" && l["synced"] == "true" })
		if stale := page.sum("nodepool_stale_pools", func(labels) bool { return true }); good != r.size() || stale > 0 {
			return fmt.Errorf("%d of %d pools are in order, and %d of them are unchecked", good, r.size(), stale)
		}
		return nil
	})
}

// awaitQuiet waits for the writes that trail the last status, such as the configs' counts of users.
func (r *rig) awaitQuiet(ctx context.Context) error {
	before := 0
	return r.await(ctx, 3*time.Second, func() error {
		now, err := r.kubernetesWrites(ctx)
		if err == nil && now != before {
			before, err = now, errors.New("the provider keeps writing")
		}
		return err
	})
}

// await is plane's Await without its time limit, which a large fleet would pass, or its pace, which would load the provider.
func (r *rig) await(ctx context.Context, interval time.Duration, check func() error) error {
	for {
		unmet := check()
		if unmet == nil {
			return nil
		}
		if err := errors.Join(r.Err(), sleep(ctx, interval)); err != nil {
			return errors.Join(unmet, err)
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
