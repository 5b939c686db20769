//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/cluster/plane"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/sim/simtest"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
)

const (
	// patience leaves room for a small machine that is busy with other work.
	patience = 5 * time.Minute
	// pause keeps a dozen waiting tests from being the API server's main load.
	pause = 200 * time.Millisecond
)

var siteCount atomic.Int32

// A site is one test's simulated cloud, with a namespace and a
// ClusterProviderConfig that both have the site's name.
type site struct {
	testcloud.Cloud

	t     *testing.T
	stack *plane.Stack
	name  string
	sim   *sim.Sim
	url   string
	key   sim.Key
	// beforeReply, if set, runs after the cloud has served a call and before the client hears of it.
	beforeReply atomic.Pointer[func(*http.Request)]
}

// onEachCloud runs a test on both clouds, beside the other tests.
func onEachCloud(t *testing.T, test func(*testing.T, *site)) {
	t.Parallel()
	for _, cloud := range testcloud.All {
		t.Run(string(cloud.Name), func(t *testing.T) {
			t.Parallel()
			test(t, newSite(t, cloud))
		})
	}
}

// bothSites serves a test that has the stack to itself, and so takes both clouds through each step.
func bothSites(t *testing.T) []*site {
	return []*site{newSite(t, testcloud.Tencent), newSite(t, testcloud.Huawei)}
}

func newSite(t *testing.T, cloud testcloud.Cloud) *site {
	name := fmt.Sprintf("%s-%d", strings.ToLower(string(cloud.Name)), siteCount.Add(1))
	s := &site{
		Cloud: cloud, t: t, stack: shared, name: name, sim: sim.New(sim.Options{}),
		key: sim.Key{ID: "id-" + name, Secret: "MarkerKey7Qx2LmW9vTz-" + name},
	}
	s.sim.AddKey(s.key)
	simtest.ServeKubernetes(t, s.sim)
	server := httptest.NewServer(s)
	s.url = server.URL
	t.Cleanup(func() {
		defer server.Close()
		defer server.CloseClientConnections()
		s.finish()
	})
	s.install()
	return s
}

func (s *site) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.sim.ServeHTTP(hookedWriter{w, func() {
		if hook := s.beforeReply.Load(); hook != nil {
			(*hook)(r)
		}
	}}, r)
}

type hookedWriter struct {
	http.ResponseWriter
	before func()
}

func (w hookedWriter) WriteHeader(status int) {
	w.before()
	w.ResponseWriter.WriteHeader(status)
}

// finish reports a failure, and takes the site's objects off the provider's hands.
func (s *site) finish() {
	if s.t.Failed() {
		s.report()
	}
	ctx := context.Background()
	for _, object := range []client.Object{s.platform(claimKind, ""), s.platform(workerPoolKind, ""), &v1alpha1.NodePool{}} {
		// The guard lets Crossplane delete what is protected.
		must(s.t, asCrossplane(s.t).DeleteAllOf(ctx, object, client.InNamespace(s.name)))
	}
	if !s.t.Failed() {
		s.awaitNoObjects()
	}
}

func (s *site) report() {
	for _, pool := range s.objects() {
		status, err := json.Marshal(pool.Status)
		must(s.t, err)
		s.t.Logf("%s/%s: finalizers %v, annotations %v, status %s", s.name, pool.Name, pool.Finalizers, pool.Annotations, status)
	}
	for _, event := range s.events() {
		s.t.Logf("event on %s: %s: %s", event.InvolvedObject.Name, event.Reason, event.Message)
	}
	s.t.Logf("writes to the cloud: %v", s.writes())
	lines := slices.DeleteFunc(strings.Split(s.providerLog(), "\n"), func(line string) bool { return !strings.Contains(line, `"`+s.name+`"`) })
	s.t.Logf("the provider's last lines about %s:\n%s", s.name, strings.Join(lines[max(0, len(lines)-15):], "\n"))
}

func (s *site) providerLog() string {
	log, err := os.ReadFile(s.stack.Provider.LogFile)
	must(s.t, err)
	return string(log)
}

// fill puts the site's values in place of a manifest's variables.
func (s *site) fill(manifest string) string {
	spec := s.Spec()
	values := map[string]string{
		"site": s.name, "endpoint": s.url, "cloud": string(s.Name), "region": s.Region, "cluster": s.ClusterID,
		"subnet": spec.Network.SubnetIDs[0], "securityGroup": spec.Network.SecurityGroupIDs[0], "keyPair": spec.Login.KeyPair,
		"type": s.Type, "largeType": s.LargeType,
	}
	return os.Expand(manifest, func(name string) string {
		value, ok := values[name]
		if !ok {
			s.t.Fatalf("the manifest has the unknown variable $%s", name)
		}
		return value
	})
}

func (s *site) tryApply(manifest string) error { return s.stack.Apply(s.t.Context(), s.fill(manifest)) }

func (s *site) apply(manifest string) {
	s.t.Helper()
	must(s.t, s.tryApply(manifest))
}

// tryPatch sends a merge patch, written as YAML, as strictly as kubectl does.
func (s *site) tryPatch(object client.Object, patch string) error {
	var body json.RawMessage
	must(s.t, yaml.Unmarshal([]byte(s.fill(patch)), &body))
	return s.stack.Client.Patch(s.t.Context(), object, client.RawPatch(types.MergePatchType, body), client.FieldValidation("Strict"))
}

func (s *site) patch(object client.Object, patch string) {
	s.t.Helper()
	must(s.t, s.tryPatch(object, patch))
}

func (s *site) get(object client.Object) error {
	return s.stack.Client.Get(context.Background(), client.ObjectKeyFromObject(object), object)
}

func (s *site) delete(object client.Object) {
	s.t.Helper()
	must(s.t, s.stack.Client.Delete(s.t.Context(), object))
}

func (s *site) objects() []v1alpha1.NodePool {
	var list v1alpha1.NodePoolList
	must(s.t, s.stack.Client.List(context.Background(), &list, client.InNamespace(s.name)))
	return list.Items
}

func (s *site) events() []corev1.Event {
	var list corev1.EventList
	must(s.t, s.stack.Client.List(context.Background(), &list, client.InNamespace(s.name)))
	return list.Items
}

// await fails the test unless check comes to return nil. It works during cleanup too.
func (s *site) await(what string, check func() error) {
	s.t.Helper()
	s.awaitWithin(patience, what, check)
}

func (s *site) awaitWithin(limit time.Duration, what string, check func() error) {
	s.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	must(s.t, s.stack.Await(ctx, s.name+": "+what, func(context.Context) error {
		err := check()
		if err != nil {
			time.Sleep(pause)
		}
		return err
	}))
}

func (s *site) awaitGone(object client.Object) {
	s.t.Helper()
	s.await(object.GetName()+" to go", func() error {
		switch err := s.get(object); {
		case apierrors.IsNotFound(err):
			return nil
		case err != nil:
			return err
		}
		return fmt.Errorf("it has the finalizers %v", object.GetFinalizers())
	})
}

func (s *site) awaitNoObjects() {
	s.t.Helper()
	s.await("the NodePools to go", func() error { return equal(0, len(s.objects())) })
}

// remove deletes an object and waits until it is gone.
func (s *site) remove(object client.Object) {
	s.t.Helper()
	s.delete(object)
	s.awaitGone(object)
}
