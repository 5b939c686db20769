package attachment

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
	"github.com/nodepools/provider-nodepool/internal/controller/looptest"
	"github.com/nodepools/provider-nodepool/internal/engine/marks"
	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/internal/testcloud"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

type (
	object   = *v1alpha1.NodeAttachment
	world    = looptest.World[object, nodepool.AttachmentStatus]
	schedule = looptest.Schedule[object, nodepool.AttachmentStatus]
)

const (
	poll = looptest.Poll
	// tagAndAttach is the number of writes that make a node.
	tagAndAttach = 2
)

func create(w *world, edits ...func(*nodepool.AttachmentSpec)) {
	w.Create(func(a object) {
		a.Spec.ForProvider = w.Cloud.Attachment()
		for _, edit := range edits {
			edit(&a.Spec.ForProvider)
		}
	})
}

func server(w *world) sim.Server { return w.Sim.Server(w.Cloud.Attachment().ServerID) }

func TestTheFenceAndThenConsentComeFirst(t *testing.T) {
	looptest.Each(t, Kind, func(w *world) {
		create(w, func(s *nodepool.AttachmentSpec) { s.AllowErase = false })
		w.Work(3 * poll)
		w.WantCondition(v1alpha1.TypeUpToDate, corev1.ConditionFalse, "Conflict", "allow.adoptFrom")
		if calls := w.Sim.Calls(); len(calls) > 0 {
			w.Errorf("a fenced object made %d cloud calls", len(calls))
		}
		w.Trust(w.Key.Namespace)
		w.Work(3 * poll)
		w.WantCondition(v1alpha1.TypeUpToDate, corev1.ConditionFalse, "NeedsConsent", "allowErase")
		w.WantWrites(0)

		w.Edit(func(a object) { a.Spec.ForProvider.AllowErase = true })
		if status := w.Settle().Status.AtProvider; status.Address != server(w).PrivateIP || status.AddedAt == "" || status.Phase == "" {
			w.Errorf("got the status %+v", status)
		}
		if !strings.Contains(w.Said.String(), "Warning Consequence attaching reinstalls") {
			w.Errorf("no event warned of the reinstall")
		}
		w.Write = func(o client.Object, _ func() error) error { w.Errorf("wrote %T at rest", o); return nil }
		w.Restart()
		w.Work(20 * poll)
		w.WantWrites(tagAndAttach)
	})
}

func TestALostControlPlaneAttachesNothingAgain(t *testing.T) {
	looptest.Each(t, Kind, func(w *world) {
		w.Trust(w.Key.Namespace)
		create(w)
		w.Settle()
		w.Lose()
		create(w)
		w.Sim.DetachNode(w.Settle().Status.AtProvider.NodeID)
		w.Work(2 * poll)
		w.WantCondition(xpv2.TypeReady, corev1.ConditionFalse, "has left the cluster")
		w.Lose()
		create(w)
		w.Work(time.Hour)
		w.WantCondition(v1alpha1.TypeUpToDate, corev1.ConditionFalse, "Detached", nodepool.AttachedTag)
		w.Delete()
		w.WantGone()
		w.WantWrites(tagAndAttach)
	})
}

func TestOnlyTheAttachNeedsThePasswordSecret(t *testing.T) {
	looptest.Each(t, Kind, func(w *world) {
		w.Trust(w.Key.Namespace)
		create(w, func(s *nodepool.AttachmentSpec) {
			s.Login = nodepool.Login{PasswordSecretRef: &nodepool.SecretKeyRef{Name: "login", Key: "password"}}
		})
		w.Work(poll)
		w.WantCondition(xpv2.TypeSynced, corev1.ConditionFalse, "login.passwordSecretRef")
		w.WantWrites(0)
		w.PutSecret(w.Key.Namespace, "login", "password", "First-Pass1")
		w.Settle()
		w.Must(w.Kube.Delete(w.Context(), &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: w.Key.Namespace, Name: "login"}}))
		w.Settle()
		w.Delete()
		w.WantGone()
		if s := server(w); s.NodeID != "" || s.Destroyed {
			w.Errorf("got %+v, want a detached server", s)
		}
	})
}

func TestOnCCETheFinalizerWaitsForConsentToErase(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		w := looptest.New(t, Kind, testcloud.Huawei, sim.New(sim.Options{}))
		w.Trust(w.Key.Namespace)
		create(w)
		w.Settle()
		w.Edit(func(a object) { a.Spec.ForProvider.AllowErase = false })
		w.Delete()
		w.Work(time.Hour)
		w.WantCondition(v1alpha1.TypeUpToDate, corev1.ConditionFalse, "NeedsConsent", "detaching reinstalls")
		w.Edit(func(a object) { a.Spec.ManagementPolicies = xpv2.ManagementPolicies{xpv2.ManagementActionObserve} })
		w.WantGone()
		w.WantWrites(tagAndAttach)
	})
}

// mayLeaveDoubt lists the faults after which the provider cannot know whether its attach was made.
var mayLeaveDoubt = []string{"Crash", "LostRequest", "ServerError", "HTMLPage"}

// life attaches a server to a pool, has it leave or not, and deletes the object.
func life(leaves bool) func(*schedule) error {
	return func(s *schedule) error {
		w := s.World
		s.Trust(s.Key.Namespace)
		pool := s.Sim.AddPool(s.Cloud.ClusterID, sim.ConsolePool{Name: "console", Max: 3})
		mayErase := 1
		s.Check = func() error {
			if got := server(w); got.Attaches > 1 || got.Erasures > mayErase || got.Destroyed {
				return fmt.Errorf("the server was attached %d times, erased %d times, destroyed: %t", got.Attaches, got.Erasures, got.Destroyed)
			}
			return nil
		}
		state := func() string { return string(s.Object().GetCondition(v1alpha1.TypeUpToDate).Reason) }
		create(w, func(spec *nodepool.AttachmentSpec) {
			spec.Pool = &nodepool.AttachmentPool{ID: pool, AllowDestroy: true}
		})
		hurried := false
		if err := s.Until(func() bool { hurried = s.Impatient(); return hurried || s.Settled() || state() == "Unconfirmed" }); err != nil {
			return err
		}
		switch nodes := s.Sim.Nodes(s.Cloud.ClusterID); {
		case hurried:
		case !s.Settled():
			if server(w).Attaches > 0 || !slices.ContainsFunc(mayLeaveDoubt, func(name string) bool { return strings.Contains(s.Injected(), name) }) {
				return errors.New("the attach is reported as unconfirmed without cause")
			}
		case len(nodes) != 1 || nodes[0].PoolID != pool || nodes[0].State != sim.NodeActive:
			return fmt.Errorf("the object says that it has settled, and the cloud has %+v", nodes)
		case leaves:
			s.Sim.DetachNode(nodes[0].ID)
			if err := s.Until(func() bool { return state() == "Detached" }); err != nil {
				return err
			}
		}

		mayErase = testcloud.Pick(s.Cloud, 1, 2)
		s.Delete()
		if err := s.Until(s.Gone); err != nil {
			return err
		}
		time.Sleep(marks.AttachWindow)
		if server(w).NodeID != "" {
			return errors.New("the node outlived its object")
		}
		return nil
	}
}

func TestFaults(t *testing.T) {
	for _, cloud := range testcloud.All {
		t.Run(string(cloud.Name), func(t *testing.T) {
			t.Parallel()
			looptest.EachFault(t, Kind, cloud, looptest.Sixteenth, life(false))
			looptest.RandomFaults(t, Kind, cloud, looptest.Quarter, func(s *schedule) error { return life(strings.HasSuffix(s.Name(), "0"))(s) })
		})
	}
}

func TestTheFaultTestCatchesASecondAttach(t *testing.T) {
	testcloud.Each(t, func(t *testing.T, cloud testcloud.Cloud) {
		s := looptest.NewSchedule(t, Kind, cloud, sim.Options{})
		s.Sim.SetListLag(2 * marks.AttachWindow)
		s.Write = func(o client.Object, write func() error) error {
			delete(o.GetAnnotations(), v1alpha1.AnnotationRecord)
			return write()
		}
		// With no record, no memory, no tag and nothing to see, nothing is left in the way.
		forget := sync.OnceFunc(func() {
			s.Restart()
			s.Sim.EditServer(server(s.World).ID, func(spec *sim.ServerSpec) { clear(spec.Tags) })
		})
		s.Impatient = func() bool {
			if server(s.World).Attaches > 0 {
				forget()
			}
			return false
		}
		if err := life(false)(s); err == nil || !strings.Contains(err.Error(), "attached 2 times") {
			t.Errorf("got %v, want the second attach to be caught", err)
		}
	})
}
