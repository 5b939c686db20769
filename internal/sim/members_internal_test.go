package sim

import (
	"slices"
	"strings"
	"testing"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

const twoRows = `{"rows":[{"id":"a","n":1,"of":[{"k":"x"}]},{"id":"b","n":2,"of":null}]}`

func TestMembersAreListedByPath(t *testing.T) {
	want := []string{"rows", "rows[].id", "rows[].n", "rows[].of", "rows[].of[].k"}
	if got := Members([]byte(twoRows)); !slices.Equal(got, want) {
		t.Errorf("Members = %v, want %v", got, want)
	}
}

func TestOneMemberIsChanged(t *testing.T) {
	for fault, edits := range map[Fault][]string{
		{Kind: DropMember, Member: "rows[].n"}:                      {`"n":1,`, ``, `"n":2,`, ``},
		{Kind: NullMember, Member: "rows[].n", Row: `"b"`}:          {`2`, `null`},
		{Kind: RetypeMember, Member: "rows[].n"}:                    {`1`, `"1"`, `2`, `"2"`},
		{Kind: RetypeMember, Member: "rows[].of[].k"}:               {`"x"`, `["x"]`},
		{Kind: NewMemberValue, Member: "rows[].of[].k", Row: `"a"`}: {`"x"`, `"Unheard"`},
		{Kind: DropMember, Member: "n"}:                             nil,
	} {
		got := fault.distort(nil, world.Request{}, world.Reply{Body: []byte(twoRows)}).Body
		if want := strings.NewReplacer(edits...).Replace(twoRows); string(got) != want || !fault.reachesCloud() {
			t.Errorf("%+v gives %s, want %s", fault, got, want)
		}
	}
}
