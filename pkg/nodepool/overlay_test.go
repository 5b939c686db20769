package nodepool

import (
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestOverlayDropsTheOSEditionForAnImage(t *testing.T) {
	live := Spec{OS: "tlinux3.1x86_64", Tencent: TencentSpec{OSCustomizeType: "GENERAL"}}
	want := Spec{ImageID: "img-1"}
	if diff := cmp.Diff(want, new(Rules).overlay(live, want, []Field{"imageID"})); diff != "" {
		t.Errorf("overlay (-want +got):\n%s", diff)
	}
}
