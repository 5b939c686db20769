package loop

import (
	"context"
	"errors"
	"testing"

	corev1 "k8s.io/api/core/v1"
	kerrors "k8s.io/apimachinery/pkg/api/errors"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

type anchorReader struct {
	client.Reader
	err error
}

func (r anchorReader) Get(_ context.Context, _ client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	if r.err == nil {
		object.SetUID("uid")
	}
	return r.err
}

func TestReadPlane(t *testing.T) {
	down, configMaps := errors.New("down"), corev1.Resource("configmaps")
	for name, c := range map[string]struct {
		reply, err error
		plane      string
	}{
		"TheAnchorsUID":             {plane: "uid"},
		"NoneWithoutTheAnchor":      {reply: kerrors.NewNotFound(configMaps, planeAnchors[0])},
		"NoneIfItIsHidden":          {reply: kerrors.NewForbidden(configMaps, planeAnchors[0], down)},
		"AFailureChangesNoIdentity": {reply: down, err: down},
	} {
		if plane, err := ReadPlane(t.Context(), anchorReader{err: c.reply}); plane != c.plane || !errors.Is(err, c.err) {
			t.Errorf("%s: got %q and %v, want %q and %v", name, plane, err, c.plane, c.err)
		}
	}
}
