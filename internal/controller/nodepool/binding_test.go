package nodepool

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"testing"

	"github.com/crossplane/crossplane-runtime/v2/pkg/meta"
	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// The record is made only of what the namespace can see.
func TestTheFenceHoldsAgainstAWrittenRecord(t *testing.T) {
	eachWorld(t, func(w *world) {
		w.Sim.AddKey(sim.Key{ID: "temp", Secret: "temp-secret", Token: "temp-token"})
		w.PutSecret("system", "keys", "accessKeyID", "temp", "secretAccessKey", "temp-secret", "securityToken", "temp-token")
		id := w.Sim.AddPool(w.Cloud.ClusterID, sim.ConsolePool{Name: "system", Size: 5})
		w.PutSecret(w.Key.Namespace, "login", "password", "First-Pass1")
		mac := hmac.New(sha256.New, []byte("uid-login"))
		for _, part := range []string{"pool", nodepool.Owner{Namespace: "team-a", Name: "web"}.Hash(), id} {
			_, _ = fmt.Fprintf(mac, "%d:%s", len(part), part)
		}
		record, err := json.Marshal(nodepool.Record{Object: "team-a/web", PoolID: id, Proof: hex.EncodeToString(mac.Sum(nil)[:12])})
		w.Must(err)
		w.create(func(p *v1alpha1.NodePool) { usePassword(p); p.Annotations[v1alpha1.AnnotationRecord] = string(record) })
		w.Work(3 * poll)
		w.Delete()
		w.Work(3 * poll)
		if _, exists := w.Sim.Pool(id); !exists {
			w.Errorf("a fenced namespace took and deleted a pool that it did not create")
		}
	})
}

func TestAReplaceWithABadSpecLeaksNoPool(t *testing.T) {
	eachWorld(t, func(w *world) {
		w.create(nil)
		w.settle()
		// kubectl replace drops finalizers and annotations.
		w.Edit(func(p *v1alpha1.NodePool) {
			p.Finalizers, p.Annotations = nil, nil
			p.Spec.ForProvider.Name = "web\n_pool"
			p.Spec.ForProvider.Huawei.Type, p.Spec.ForProvider.Tencent.RetryPolicy = "vm", "NO_RETRY"
		})
		w.Work(10 * poll)
		w.Delete()
		w.WantGone()
		w.wantPools(0)
	})
}

func TestARestoreWithoutThePasswordSecretLeaksNoPool(t *testing.T) {
	eachWorld(t, func(w *world) {
		w.create(nil)
		w.settle()
		w.Lose()
		w.create(usePassword)
		w.Work(10 * poll)
		w.Delete()
		w.WantGone()
		w.wantPools(0)
	})
}

func TestAdoptionSaysThatItNeedsUpdate(t *testing.T) {
	eachWorld(t, func(w *world) {
		w.Trust("team-a")
		w.create(nil)
		id := w.settle().Status.AtProvider.ID
		w.Lose()
		w.Sim.EditPool(id, func(e *sim.PoolEdit) { delete(e.Labels, nodepool.OwnerLabel) })
		w.create(func(p *v1alpha1.NodePool) {
			meta.SetExternalName(p, id)
			p.Spec.ManagementPolicies = xpv2.ManagementPolicies{"Observe", "Create", "Delete"}
		})
		w.Work(10 * poll)
		w.WantCondition(v1alpha1.TypeUpToDate, corev1.ConditionFalse, "Drifted", "not adopted")
	})
}

func TestAnExternalNameOfAnotherPoolIsAConflict(t *testing.T) {
	eachWorld(t, func(w *world) {
		w.Trust("team-a")
		w.create(nil)
		own := w.settle().Status.AtProvider.ID
		other := w.Sim.AddPool(w.Cloud.ClusterID, sim.ConsolePool{Name: "other", Size: 5})
		w.Edit(func(p *v1alpha1.NodePool) { meta.SetExternalName(p, other) })
		w.Work(3 * poll)
		w.WantCondition(v1alpha1.TypeUpToDate, corev1.ConditionFalse, "Conflict", other, own)
	})
}
