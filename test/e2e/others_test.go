//go:build e2e

package e2e

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
)

// example returns this cloud's object of an example file under another name, in the site's namespace and on its config.
func (s *site) example(file, name string, pairs ...string) string {
	text, err := os.ReadFile("../../examples/" + file + ".yaml")
	must(s.t, err)
	tke, cce, _ := strings.Cut(string(text), "---\n")
	return strings.NewReplacer(append(pairs,
		"name: "+strings.ToLower(string(s.Name)), "name: $site", "{name: spare-tke,", "{name: "+name+",", "{name: spare-cce,", "{name: "+name+",",
		"{name: tke,", "{name: "+name+",", "{name: cce,", "{name: "+name+",", "namespace: default", "namespace: $site",
	)...).Replace(testcloud.Pick(s.Cloud, tke, cce))
}

func named[T client.Object](s *site, object T, name string) T {
	object.SetNamespace(s.name)
	object.SetName(name)
	s.t.Cleanup(func() { must(s.t, client.IgnoreNotFound(s.stack.Client.Delete(context.Background(), object))) })
	return object
}

func (s *site) trustItself() {
	config := &v1alpha1.ClusterProviderConfig{}
	config.Name = s.name
	s.patch(config, `spec: {allow: {adoptFrom: [$site]}}`)
}

func (s *site) awaitCondition(object v1alpha1.Managed, kind xpv2.ConditionType, status corev1.ConditionStatus, parts ...string) {
	s.t.Helper()
	s.await(fmt.Sprintf("%s of %s", kind, object.GetName()), func() error {
		err := s.get(object)
		c := object.GetCondition(kind)
		return errors.Join(err, equal(status, c.Status), contains(string(c.Reason)+" "+c.Message, parts...))
	})
}

func TestAClusterAutoscalerCuresAnAutoscaledPool(t *testing.T) {
	onEachCloud(t, func(_ *testing.T, s *site) {
		s.apply(strings.Replace(poolManifest, "replicas: 2", "autoscaling: {min: 1, max: 3}", 1))
		s.awaitCondition(s.pool("web"), v1alpha1.TypeAutoscaling, corev1.ConditionFalse, "ScaleDownOff", "add a ClusterAutoscaler")

		first, second := named(s, &v1alpha1.ClusterAutoscaler{}, "first"), named(s, &v1alpha1.ClusterAutoscaler{}, "second")
		s.apply(s.example("autoscaler", first.Name))
		s.awaitCondition(first, v1alpha1.TypeUpToDate, corev1.ConditionFalse, "allow.adoptFrom")
		s.trustItself()
		s.awaitCondition(first, v1alpha1.TypeUpToDate, corev1.ConditionTrue)
		s.awaitCondition(s.pool("web"), v1alpha1.TypeAutoscaling, corev1.ConditionTrue)

		s.apply(s.example("autoscaler", second.Name, "unneededMinutes: 15", "unneededMinutes: 5"))
		s.awaitCondition(second, v1alpha1.TypeUpToDate, corev1.ConditionFalse, "Conflict", s.name+"/first")
		s.remove(first)
		s.awaitCondition(second, v1alpha1.TypeUpToDate, corev1.ConditionTrue)
		s.remove(second)
		s.check("scale-down", equal(true, s.ScalesDown(s.sim)))
		s.check("idle minutes", equal("5", string(s.sim.Autoscaler(s.ClusterID).Options[s.UnneededOption()])))
	})
}

func TestAServerIsAttachedOnceAndDetachedWhole(t *testing.T) {
	onEachCloud(t, func(t *testing.T, s *site) {
		s.trustItself()
		spare := named(s, &v1alpha1.NodeAttachment{}, "spare")
		s.apply(strings.Replace(poolManifest, "replicas: 2", "autoscaling: {min: 1, max: 3}", 1))
		s.apply(s.example("attachment", spare.Name, "# pool:", "pool:", "allowErase: true", "allowErase: false"))
		s.awaitCondition(spare, v1alpha1.TypeUpToDate, corev1.ConditionFalse, "NeedsConsent")
		if err := s.tryPatch(spare, `spec: {forProvider: {serverID: other}}`); err == nil {
			t.Error("the server could be changed")
		}

		s.sim.Intercept(sim.Once(s.AttachCall(), sim.Fault{Kind: sim.LoseReply}))
		s.patch(spare, `spec: {forProvider: {allowErase: true}}`)
		s.awaitCondition(spare, v1alpha1.TypeUpToDate, corev1.ConditionTrue)
		id := spare.Spec.ForProvider.ServerID
		s.check("the pool", equal(s.sim.Pools(s.ClusterID)[0].ID, spare.Status.AtProvider.PoolID))
		s.awaitRow(v1alpha1.GroupVersion.WithResource("nodeattachments"), map[string]string{"READY": "True", "SERVER": id, "ADDRESS": s.sim.Server(id).PrivateIP})

		s.remove(spare)
		spare = named(s, &v1alpha1.NodeAttachment{}, "spare")
		s.apply(s.example("attachment", spare.Name))
		s.awaitCondition(spare, v1alpha1.TypeUpToDate, corev1.ConditionFalse, "Detached", "not attached again")
		s.remove(spare)
		server := s.sim.Server(id)
		s.check("attaches, node and destruction", equal([]any{1, "", false}, []any{server.Attaches, server.NodeID, server.Destroyed}))
	})
}
