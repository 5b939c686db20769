package uninstall

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/nodepools/provider-nodepool/apis/v1alpha1"
)

const (
	ownCRD, compositeCRD, claimCRD = "nodepools.nodepool.crossplane.io", "xteams.example.org", "teams.example.org"
	xrdName, poolName              = "the-xrd", "web"
)

var errForbidden = apierrors.NewForbidden(schema.GroupResource{}, "", errors.New("no role allows it"))

// server holds a claim's NodePool that has just been deleted, and its definitions, by name.
type server struct {
	objects  map[string]*metav1.ObjectMeta
	failures map[string]error
	events   []corev1.Event
}

func ago(d time.Duration) *metav1.Time { return &metav1.Time{Time: time.Now().Add(-d)} }

func newServer() *server {
	ownedBy := func(kind, name string) []metav1.OwnerReference {
		return []metav1.OwnerReference{{APIVersion: "example.org/v1", Kind: kind, Name: name, UID: types.UID(name), Controller: new(true)}}
	}
	installed := *ago(24 * time.Hour)
	return &server{failures: map[string]error{}, objects: map[string]*metav1.ObjectMeta{
		ownCRD:       {CreationTimestamp: installed},
		compositeCRD: {CreationTimestamp: installed, OwnerReferences: ownedBy(xrdKind.Kind, xrdName)},
		claimCRD:     {CreationTimestamp: installed, OwnerReferences: ownedBy(xrdKind.Kind, xrdName)},
		xrdName:      {CreationTimestamp: installed, UID: xrdName},
		poolName: {
			Name: poolName, CreationTimestamp: *ago(time.Hour), DeletionTimestamp: ago(0), OwnerReferences: ownedBy("XTeam", "web-x"),
			Labels: map[string]string{compositeLabel: "web-x", claimLabel: "web"},
		},
	}}
}

func (s *server) Get(_ context.Context, key client.ObjectKey, into client.Object, _ ...client.GetOption) error {
	switch {
	case s.failures[key.Name] != nil:
		return s.failures[key.Name]
	case s.objects[key.Name] == nil:
		return apierrors.NewNotFound(schema.GroupResource{}, key.Name)
	}
	into.(*metav1.PartialObjectMetadata).ObjectMeta = *s.objects[key.Name]
	return nil
}

func (s *server) List(_ context.Context, into client.ObjectList, _ ...client.ListOption) error {
	into.(*corev1.EventList).Items = s.events
	return nil
}

func (s *server) ServerResourcesForGroupVersionWithContext(context.Context, string) (*metav1.APIResourceList, error) {
	return &metav1.APIResourceList{APIResources: []metav1.APIResource{
		{Name: "xteams", Kind: "XTeam"}, {Name: "xteams/status", Kind: "XTeam"}, {Name: "teams", Kind: "Team", Categories: []string{"claim"}},
	}}, s.failures["discovery"]
}

// composed records a write by the pool's composite.
func (s *server) composed(at *metav1.Time) {
	s.objects[poolName].ManagedFields = []metav1.ManagedFieldsEntry{{Manager: composerPrefix + "/0a1b", Time: at}}
}

func TestJudge(t *testing.T) {
	const meant, uninstall, undecided, failure = "meant", "uninstall", "undecided", "failure"
	cases := map[string]struct {
		edit func(*server)
		want string
	}{
		"AClaimIsDeleted":        {func(*server) {}, meant},
		"ItsOwnCRDIsGoing":       {func(s *server) { s.objects[ownCRD].DeletionTimestamp = ago(0) }, uninstall},
		"TheRoleHasGone":         {func(s *server) { s.failures[ownCRD] = errForbidden }, failure},
		"TheClaimsCRDIsGoing":    {func(s *server) { s.objects[claimCRD].DeletionTimestamp = ago(0) }, uninstall},
		"TheClaimsCRDHasGone":    {func(s *server) { delete(s.objects, claimCRD) }, uninstall},
		"TheCompositesCRDIsBack": {func(s *server) { s.objects[compositeCRD].CreationTimestamp = *ago(0) }, uninstall},
		"TheGroupHasGone":        {func(s *server) { s.failures["discovery"] = apierrors.NewNotFound(schema.GroupResource{}, "") }, uninstall},
		"DiscoveryFails":         {func(s *server) { s.failures["discovery"] = apierrors.NewServiceUnavailable("") }, failure},
		"TheXRDIsGoing":          {func(s *server) { s.objects[xrdName].DeletionTimestamp = ago(0) }, uninstall},
		"TheXRDIsAnother":        {func(s *server) { s.objects[xrdName].UID = "new" }, uninstall},
		"APlacementIsRemoved":    {func(s *server) { s.objects[poolName].Labels, s.failures[xrdName] = nil, errForbidden }, meant},
		"TheXRDIsHidden":         {func(s *server) { s.failures[xrdName], s.events = errForbidden, []corev1.Event{{Reason: "OfferClaim"}} }, undecided},
		"AnEventTellsOfTheXRD": {func(s *server) {
			s.failures[xrdName], s.events = errForbidden, []corev1.Event{{Reason: "TerminateComposite"}}
		}, uninstall},
		"NoEventEverComes": {func(s *server) {
			s.failures[xrdName], s.objects[poolName].DeletionTimestamp = errForbidden, ago(evidenceDelay)
		}, meant},
		"ANewerCompositeTookItOver": {func(s *server) {
			s.objects[compositeCRD].CreationTimestamp = *ago(2 * time.Minute)
			s.composed(ago(time.Minute))
		}, meant},
		"OnlyAfterItsDeletion": {func(s *server) {
			s.objects[poolName].DeletionTimestamp, s.objects[compositeCRD].CreationTimestamp = ago(3*time.Minute), *ago(2 * time.Minute)
			s.composed(ago(time.Minute))
		}, uninstall},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := newServer()
				tc.edit(s)
				detector, pool := NewDetector(s, s), &v1alpha1.NodePool{ObjectMeta: *s.objects[poolName]}
				// The second answer may come from memory, and must be the same.
				for range 2 {
					got := meant
					switch verdict, err := detector.Judge(t.Context(), v1alpha1.NodePoolKind, pool); {
					case err != nil:
						got = failure
					case verdict.Uninstall:
						got = uninstall
					case verdict.Recheck > 0:
						got = undecided
					}
					if got != tc.want {
						t.Errorf("got %s, want %s", got, tc.want)
					}
				}
			})
		})
	}
}
