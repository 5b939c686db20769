package safety

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	api "github.com/nodepools/provider-nodepool/apis/platform/v1alpha1"
	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/controller/looptest"
	controller "github.com/nodepools/provider-nodepool/internal/controller/nodepool"
	"github.com/nodepools/provider-nodepool/internal/engine/pool"
	"github.com/nodepools/provider-nodepool/internal/platform"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/drain"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

const namespace = "team-a"

// The clusters, by the names of their descriptions. Only tkeEven spreads its nodes over two zones.
const (
	tke     = "tke"
	tkeEven = "tke-even"
	cce     = "cce"
	cce2    = "cce-2"
)

var clusterNames = []string{tke, cce, tkeEven, cce2}

// A world is one claim, with Crossplane, the provider, both clouds and their clusters around it.
type world struct {
	*looptest.Queue[*v1alpha1.NodePool, pool.Details]
	random *rand.Rand

	claim        platform.Claim
	descriptions map[string]platform.Description
	clusters     map[string]*cluster
	// composed is the last expansion, and outOfDate means that something has changed since.
	composed  platform.Expansion
	outOfDate bool

	// These are the real things, unless a sabotage has replaced them.
	expand     func(platform.Claim, map[string]platform.Description, []*v1alpha1.NodePool) (platform.Expansion, error)
	newDrainer func(*apiServer, nodepool.Drain) nodepool.Drainer

	floor floor
	// removals counts the simulator's removals that have been judged.
	removals int
	began    time.Time
	// story is shown on a failure.
	story []string
}

// newWorld must be called in a synctest bubble. Its claim is for four nodes in one cluster, and has not been composed.
func newWorld(t *testing.T, seed uint64, start string) *world {
	random := rand.New(rand.NewPCG(seed, 0))
	options := sim.Options{
		Clusters: 1, NoRecord: true, Alternate: random.IntN(4) == 0,
		BootTime: time.Duration(1+random.IntN(8)) * time.Second, Transition: time.Duration(200+random.IntN(3000)) * time.Millisecond,
	}
	w := &world{
		Queue: looptest.NewQueue(looptest.NewSchedule(t, controller.Kind, testcloud.Tencent, options), seed), random: random,
		claim: platform.Claim{Kind: api.WorkerPoolKind, Namespace: namespace, Name: "web", Spec: api.Spec{
			Cluster: start, Scaling: nodepool.Scaling{Replicas: new(4)}, UpdateStrategy: nodepool.UpdateStrategy{Type: nodepool.RollingUpdate},
		}},
		descriptions: map[string]platform.Description{}, clusters: map[string]*cluster{}, outOfDate: true, began: time.Now(),
		expand:     platform.Expand,
		newDrainer: func(server *apiServer, settings nodepool.Drain) nodepool.Drainer { return drain.New(server, settings) },
	}
	for i, name := range clusterNames {
		cloud := testcloud.All[i%2]
		cloud.ClusterID = sim.ClusterID(cloud.Simulated(), 1+i/2)
		w.describe(&cluster{name: name, Cloud: cloud, sim: w.Sim})
	}
	// A Drainer is made during a pass, for the cluster of that pass's pool.
	w.NewDrainer = func(_ []byte, settings nodepool.Drain) (nodepool.Drainer, error) {
		c := w.clusterOf(w.Key)
		return w.newDrainer(&apiServer{cluster: c, dead: w.Dead, admits: c.mayDisrupt}, settings), nil
	}
	w.Restart()
	return w
}

// describe does the platform team's part for one cluster.
func (w *world) describe(c *cluster) {
	w.Must(w.Kube.Create(w.Context(), &v1alpha1.ClusterProviderConfig{
		ObjectMeta: metav1.ObjectMeta{Name: c.name},
		Spec: v1alpha1.ClusterProviderConfigSpec{
			AccountSpec: v1alpha1.AccountSpec{Cloud: c.Name, Region: c.Region}, Endpoint: testcloud.Endpoint,
			Credentials: v1alpha1.Credentials{Source: v1alpha1.SourceSecret, SecretRef: &xpv2.SecretReference{Namespace: "system", Name: "keys"}},
		},
	}))
	spec := c.Spec()
	spec.Scaling, spec.OS = nodepool.Scaling{}, c.OS
	if c.name == tkeEven {
		spec.Tencent.SpreadPolicy, spec.Network.SubnetIDs = "EQUALITY", []string{sim.TencentSubnet, sim.TencentSubnet2}
	}

	w.clusters[c.name] = c
	w.descriptions[c.name] = platform.Description{
		ProviderConfigRef: xpv2.ProviderConfigReference{Kind: v1alpha1.ClusterProviderConfigKind, Name: c.name}, ForProvider: spec,
	}
}

func (w *world) clusterOf(key client.ObjectKey) *cluster {
	return w.clusters[clusterNames[slices.IndexFunc(clusterNames, func(name string) bool { return w.claim.PoolKey(name) == key })]]
}

func (w *world) objects() (objects []*v1alpha1.NodePool) {
	var list v1alpha1.NodePoolList
	w.Must(w.Kube.List(w.Context(), &list))
	for i := range list.Items {
		objects = append(objects, &list.Items[i])
	}
	return objects
}

// compose does Crossplane's part: it applies the NodePools that the claim expands to, and deletes the others.
func (w *world) compose() {
	observed := w.objects()
	var err error
	w.composed, err = w.expand(w.claim, w.descriptions, observed)
	w.Must(err)
	w.outOfDate = false
	for _, desired := range w.composed.Pools {
		i := slices.IndexFunc(observed, func(o *v1alpha1.NodePool) bool { return o.Name == desired.Name })
		if desired.Spec.ManagementPolicies == nil {
			desired.Spec.ManagementPolicies = xpv2.ManagementPolicies{xpv2.ManagementActionAll}
		}
		if i < 0 {
			desired.UID, desired.Generation = types.UID(fmt.Sprint("uid-", w.random.Uint64())), 1
			w.Must(w.Kube.Create(w.Context(), desired))
			w.changed(desired, "created")
			continue
		}
		w.apply(desired, observed[i])
		observed = slices.Delete(observed, i, i+1)
	}
	for _, unwanted := range observed {
		if unwanted.DeletionTimestamp == nil {
			w.Must(w.Kube.Delete(w.Context(), unwanted))
			w.changed(unwanted, "deleted")
		}
	}
}

// apply leaves the provider's annotations alone, as a server-side apply does.
func (w *world) apply(desired, object *v1alpha1.NodePool) {
	annotations := map[string]string{}
	maps.Copy(annotations, object.Annotations)
	maps.DeleteFunc(annotations, func(key, _ string) bool {
		return strings.HasPrefix(key, api.Group+"/") || key == v1alpha1.AnnotationCountUsable || key == v1alpha1.AnnotationDoubtedTaints
	})
	maps.Copy(annotations, desired.Annotations)
	switch {
	case !equality.Semantic.DeepEqual(object.Spec, desired.Spec):
		object.Generation++
	case maps.Equal(annotations, object.Annotations):
		return
	}
	object.Spec, object.Annotations = desired.Spec, annotations
	w.Must(w.Kube.Update(w.Context(), object))
	w.changed(object, "updated")
}

func (w *world) changed(object *v1alpha1.NodePool, how string) {
	w.outOfDate = true
	w.Wake(client.ObjectKeyFromObject(object))
	w.floor.allow(object)
	w.tell("Crossplane %s %s: %+v %v", how, object.Labels[platform.ClusterLabel], boundsOf(object.Spec.ForProvider.Scaling), object.Spec.ManagementPolicies)
}

func (w *world) tell(format string, args ...any) {
	line := fmt.Sprintf(format, args...)
	if len(w.story) == 0 || !strings.HasSuffix(w.story[len(w.story)-1], line) {
		w.story = append(w.story, fmt.Sprintf("%8.1fs %s", time.Since(w.began).Seconds(), line))
	}
}

func boundsOf(scaling nodepool.Scaling) nodepool.Bounds {
	if scaling.Replicas != nil {
		return nodepool.Bounds{Min: *scaling.Replicas, Max: *scaling.Replicas}
	}
	return *scaling.Autoscaling
}
