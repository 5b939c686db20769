package platform

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestSplit(t *testing.T) {
	cases := map[string]struct {
		nodes                   int
		weights, ceilings, want []int
	}{
		"Proportional":      {6, []int{2, 1}, nil, []int{4, 2}},
		"TieGoesToTheFirst": {3, []int{1, 1}, nil, []int{2, 1}},
		"NotDHondt":         {7, []int{53, 24, 23}, nil, []int{3, 2, 2}},
		// Largest remainders would take a node from the third as 10 becomes 11.
		"NoAlabamaParadox10": {10, []int{6, 6, 2}, nil, []int{5, 4, 1}},
		"NoAlabamaParadox11": {11, []int{6, 6, 2}, nil, []int{5, 5, 1}},
		"Zero":               {0, []int{1, 5}, nil, []int{0, 0}},
		"Ceiling":            {9, []int{1, 1, 1}, []int{1, 9, 9}, []int{1, 4, 4}},
		"NoRoom":             {9, []int{1, 1}, []int{1, 2}, []int{1, 2}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, split(tc.nodes, tc.weights, tc.ceilings)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func randomWeights(r *rand.Rand) []int {
	weights := make([]int, 1+r.IntN(6))
	for i := range weights {
		weights[i] = 1 + r.IntN([]int{3, 1000}[r.IntN(2)])
	}
	return weights
}

func TestOneMoreNodeMovesNoOther(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 50 {
		weights := randomWeights(r)
		before := make([]int, len(weights))
		for nodes := 1; nodes <= 100; nodes++ {
			after, grown := split(nodes, weights, nil), 0
			for i := range after {
				if after[i] < before[i] {
					t.Fatalf("weights %v: %v shrank to %v", weights, before, after)
				}
				grown += after[i] - before[i]
			}
			if grown != 1 {
				t.Fatalf("weights %v: %v became %v", weights, before, after)
			}
			before = after
		}
	}
}

func TestBoundsAreExactInAnyOrder(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range 200 {
		claim, descriptions := fleet(0, randomWeights(r)...)
		want := nodepool.Bounds{Min: r.IntN(20)}
		want.Max = want.Min + r.IntN(5)
		want.Initial = r.IntN(want.Max + 1)
		claim.Spec.Scaling = nodepool.Scaling{Autoscaling: &want}
		expansion := mustExpand(t, claim, descriptions, nil)
		var sum nodepool.Bounds
		for _, pool := range expansion.Pools {
			if err := pool.Spec.ForProvider.Validate().Err(); err != nil {
				t.Fatal(err)
			}
			sum.Min += pool.Spec.ForProvider.Scaling.Autoscaling.Min
			sum.Max += pool.Spec.ForProvider.Scaling.Autoscaling.Max
			sum.Initial += pool.Spec.ForProvider.Scaling.Autoscaling.Initial
		}
		if sum != want {
			t.Fatalf("bounds add up to %v, want %v", sum, want)
		}
		p := claim.Spec.Placements
		r.Shuffle(len(p), func(i, j int) { p[i], p[j] = p[j], p[i] })
		if diff := cmp.Diff(expansion, mustExpand(t, claim, descriptions, nil)); diff != "" {
			t.Fatalf("the order mattered:\n%s", diff)
		}
	}
}

func TestSpill(t *testing.T) {
	type step struct {
		what    string
		resize  int
		reports []seen
		want    []int
		ready   bool
	}
	cases := map[string]struct {
		size    int
		weights []int
		limit   *int
		steps   []step
	}{
		"SellOutAndBack": {size: 6, weights: []int{1, 1}, steps: []step{
			{what: "slow is not short", reports: []seen{{0, 3, false}, full(3)}, want: []int{3, 3}},
			{what: "sold out", reports: []seen{soldOut(1), full(3)}, want: []int{3, 5}},
			{what: "covered", reports: []seen{soldOut(1), full(5)}, want: []int{3, 5}, ready: true},
			{what: "the cloud tries again", reports: []seen{{1, 3, false}, full(5)}, want: []int{3, 5}, ready: true},
			{what: "and fails", reports: []seen{soldOut(1), full(5)}, want: []int{3, 5}, ready: true},
			{what: "one arrives", reports: []seen{{2, 3, false}, full(5)}, want: []int{3, 4}, ready: true},
			{what: "one is briefly ill", reports: []seen{{1, 3, false}, full(4)}, want: []int{3, 4}},
			{what: "all arrive", reports: []seen{full(3), full(4)}, want: []int{3, 3}, ready: true},
			{what: "the shortage is forgotten", reports: []seen{{2, 3, false}, full(3)}, want: []int{3, 3}},
		}},
		"NodesAreLost": {size: 6, weights: []int{1, 1}, steps: []step{
			{reports: []seen{soldOut(2), full(3)}, want: []int{3, 4}},
			{reports: []seen{soldOut(0), full(4)}, want: []int{3, 6}},
		}},
		"StaleReport": {size: 6, weights: []int{1, 1}, steps: []step{
			{reports: []seen{soldOut(3), full(3)}, want: []int{3, 3}, ready: true},
		}},
		"AllSoldOut": {size: 6, weights: []int{1, 1}, steps: []step{
			{reports: []seen{soldOut(1), soldOut(2)}, want: []int{3, 3}},
			{reports: []seen{soldOut(1), full(3)}, want: []int{3, 5}},
		}},
		"TheHelperSellsOutToo": {size: 9, weights: []int{1, 1, 1}, steps: []step{
			{reports: []seen{soldOut(1), full(3), full(3)}, want: []int{3, 4, 4}},
			{reports: []seen{soldOut(1), soldOut(3), full(4)}, want: []int{3, 4, 5}},
			{reports: []seen{soldOut(1), full(3), full(5)}, want: []int{3, 4, 5}, ready: true},
			{reports: []seen{full(3), soldOut(3), full(5)}, want: []int{3, 3, 3}, ready: true},
		}},
		"WithinTheLimit": {size: 6, weights: []int{1, 1}, limit: new(4), steps: []step{
			{reports: []seen{soldOut(0), full(3)}, want: []int{3, 4}},
			{reports: []seen{soldOut(0), full(4)}, want: []int{3, 4}},
		}},
		"ResizedWhileShort": {size: 6, weights: []int{1, 1}, steps: []step{
			{reports: []seen{soldOut(1), full(3)}, want: []int{3, 5}},
			{resize: 8, reports: []seen{soldOut(1), full(5)}, want: []int{4, 7}},
			{resize: 2, reports: []seen{soldOut(1), full(7)}, want: []int{1, 1}, ready: true},
		}},
	}
	for name, tc := range cases {
		t.Run(name, func(t *testing.T) {
			claim, descriptions := fleet(tc.size, tc.weights...)
			for name, d := range descriptions {
				d.MaxNodesPerClaim = tc.limit
				descriptions[name] = d
			}
			expansion := mustExpand(t, claim, descriptions, nil)
			for i, s := range tc.steps {
				if s.resize != 0 {
					claim.Spec.Scaling.Replicas = &s.resize
				}
				expansion = mustExpand(t, claim, descriptions, observe(expansion, s.reports...))
				if got := sizes(expansion); !slices.Equal(got, s.want) || expansion.Ready != s.ready {
					t.Fatalf("step %d (%s): sizes %v, ready %t; want %v, %t", i, s.what, got, expansion.Ready, s.want, s.ready)
				}
			}
		})
	}
}

// With fixed stock and a shortage report that comes and goes at random, sizes
// only rise until they settle, and get every node that can be had.
func TestSpillNeverFlaps(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 3))
	for range 100 {
		size, weights := r.IntN(30), randomWeights(r)
		claim, descriptions := fleet(size, weights...)
		expansion := mustExpand(t, claim, descriptions, nil)
		shares := sizes(expansion)
		stock, allStock := make([]int, len(weights)), 0
		for i := range stock {
			stock[i] = r.IntN(12)
			allStock += stock[i]
		}
		for range 30 {
			before := sizes(expansion)
			var reports []seen
			for i, asked := range before {
				has := min(asked, stock[i])
				reports = append(reports, []seen{{has, has, has < asked}, {has, asked, false}}[r.IntN(2)])
			}
			expansion = mustExpand(t, claim, descriptions, observe(expansion, reports...))
			for i, asked := range sizes(expansion) {
				if asked < before[i] {
					t.Fatalf("shares %v, stock %v: %v fell to %v", shares, stock, before, sizes(expansion))
				}
			}
		}
		if got := expansion.Status.Nodes.Ready; got != min(size, allStock) {
			t.Fatalf("shares %v, stock %v: %d nodes from %v", shares, stock, got, sizes(expansion))
		}
		var restocked []seen
		for _, asked := range sizes(expansion) {
			restocked = append(restocked, full(asked))
		}
		if got := sizes(mustExpand(t, claim, descriptions, observe(expansion, restocked...))); !slices.Equal(got, shares) {
			t.Fatalf("after the shortage: %v, want %v", got, shares)
		}
	}
}

func BenchmarkExpand50Placements(b *testing.B) {
	weights, reports := make([]int, 50), make([]seen, 50)
	for i := range weights {
		weights[i] = 1 + i
	}
	claim, descriptions := fleet(nodepool.MaxNodes, weights...)
	first := mustExpand(b, claim, descriptions, nil)
	for i, size := range sizes(first) {
		if reports[i] = full(size); i%5 == 0 {
			reports[i] = soldOut(size / 2)
		}
	}
	observed := observe(first, reports...)
	b.ReportAllocs()
	for b.Loop() {
		mustExpand(b, claim, descriptions, observed)
	}
}
