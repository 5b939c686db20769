package loop

import (
	"fmt"
	"strings"
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"
)

func TestAFullLaneParksItsOwnPoolsOnly(t *testing.T) {
	var woken []string
	l := lanes{wake: func(req reconcile.Request) { woken = append(woken, req.Name) }}
	request := func(name string) reconcile.Request {
		return reconcile.Request{NamespacedName: client.ObjectKey{Name: name}}
	}
	hung := lane{sharedConfig: "hung"}
	for i := range laneWidth {
		l.enter(hung, request(fmt.Sprint(i)), false)
	}
	for _, name := range []string{"routine", "routine", "edited"} {
		if l.enter(hung, request(name), name == "edited") {
			t.Error("a full lane took another pool")
		}
	}
	if !l.enter(lane{sharedConfig: "healthy"}, request("other"), false) {
		t.Error("another account had to wait")
	}
	for range 3 {
		l.leave(hung)
	}
	if got := strings.Join(woken, " "); got != "edited routine" {
		t.Errorf("woke %q, want the edit first and each pool once", got)
	}
}
