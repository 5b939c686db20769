package platform

import (
	"maps"
	"strconv"
	"testing"

	xpv2 "github.com/crossplane/crossplane/apis/v2/core/v2"
	"github.com/google/go-cmp/cmp"
)

func TestProtectionGuardsAClaimsNodesAsAWhole(t *testing.T) {
	const emptyingA = "placements: [{cluster: a, weight: 0}, {cluster: b}], scaling: {replicas: 2}"
	for name, tc := range map[string]struct {
		spec   string
		rounds [][]seen
		want   []bool
	}{
		"NotWhileAPlacementIsHeld": {emptyingA, [][]seen{{full(1), {1, 2, false}}}, []bool{true, true}},
		"ThenItMayBeEmptied":       {emptyingA, [][]seen{{full(1), full(2)}}, []bool{false, true}},
		"OnceEmptyItIsProtected":   {emptyingA, [][]seen{{full(1), full(2)}, {full(0), full(2)}}, []bool{true, true}},
		"TheClaimMayNotBe":         {"placements: [{cluster: a}, {cluster: b}], scaling: {replicas: 0}", [][]seen{{full(1), full(1)}}, []bool{true, true}},
	} {
		t.Run(name, func(t *testing.T) {
			claim, descriptions := describedAs(t, "placements: [{cluster: a}, {cluster: b}], scaling: {replicas: 2}")
			for name, description := range descriptions {
				description.ForProvider.DeletionProtection = new(true)
				descriptions[name] = description
			}
			observed := running(t, claim, descriptions)
			claim, _ = describedAs(t, tc.spec)
			for _, reports := range tc.rounds {
				observed = observe(mustExpand(t, claim, descriptions, observed), reports...)
			}
			var got []bool
			for _, pool := range mustExpand(t, claim, descriptions, observed).Pools {
				got = append(got, *pool.Spec.ForProvider.DeletionProtection)
			}
			if diff := cmp.Diff(tc.want, got); diff != "" {
				t.Errorf("protection (-want +got):\n%s", diff)
			}
		})
	}
}

func TestWhoProtectsAClaim(t *testing.T) {
	on, off := new(true), new(false)
	for name, tc := range map[string]struct {
		description, claim *bool
		live, unprotect    bool
		policies           xpv2.ManagementPolicies
		want, refused      bool
	}{
		"Nobody":                        {},
		"TheDescription":                {description: on, want: true},
		"TheClaim":                      {claim: on, want: true},
		"ThePoolItself":                 {live: true, want: true},
		"AClaimLiftsThePools":           {claim: off, live: true},
		"ButNotTheDescriptions":         {description: on, claim: off, refused: true},
		"ThePlatformTeamLiftsOne":       {description: on, live: true, unprotect: true},
		"APoolThatStaysNeedsNoRefusing": {description: on, policies: xpv2.ManagementPolicies{"Observe", "Create", "Update"}},
	} {
		t.Run(name, func(t *testing.T) {
			claim, descriptions := fleet(2, 1)
			observed := running(t, claim, descriptions)
			observed[0].Status.AtProvider.DeletionProtection = tc.live
			observed[0].Annotations = map[string]string{unprotectAnnotation: strconv.FormatBool(tc.unprotect)}
			description := descriptions["c00"]
			description.ForProvider.DeletionProtection, description.ManagementPolicies = tc.description, tc.policies
			descriptions["c00"], claim.Spec.DeletionProtection = description, tc.claim

			if tc.refused {
				_, err := Expand(claim, descriptions, observed)
				wantError(t, err, "deletionProtection: "+setByPlatform)
			} else if got := mustExpand(t, claim, descriptions, observed).Status.Placements[0].Protected; got != tc.want {
				t.Errorf("protected = %t, want %t", got, tc.want)
			}
		})
	}
}

func TestProtectionReachesARemovedPlacement(t *testing.T) {
	on, off := new(true), new(false)
	for name, tc := range map[string]struct {
		description, before, after *bool
		unprotect, want            bool
		replicas                   int
	}{
		"TurnedOnWithTheMove":   {after: on, replicas: 2, want: true},
		"LiftedByTheClaim":      {before: on, after: off, replicas: 2},
		"LeftOut":               {before: on, replicas: 2, want: true},
		"NotTheDescriptions":    {description: on, before: on, after: off, replicas: 2, want: true},
		"ByThePlatformTeam":     {description: on, after: on, unprotect: true, replicas: 2},
		"NotByAClaimOfSizeZero": {before: on, after: on, want: true},
	} {
		t.Run(name, func(t *testing.T) {
			claim, descriptions := describedAs(t, "cluster: a, scaling: {replicas: 2}")
			d := descriptions["a"]
			d.ForProvider.DeletionProtection = tc.description
			descriptions["a"], claim.Spec.DeletionProtection = d, tc.before
			observed := running(t, claim, descriptions)
			claim.Spec.Cluster, claim.Spec.Scaling.Replicas = "b", &tc.replicas
			observed = observe(mustExpand(t, claim, descriptions, observed), full(2), seen{})

			claim.Spec.DeletionProtection, observed[0].Annotations = tc.after, maps.Collect(maps.All(observed[0].Annotations))
			observed[0].Annotations[unprotectAnnotation] = strconv.FormatBool(tc.unprotect)
			got := mustExpand(t, claim, descriptions, observed)
			if inSpec, shown := *got.Pools[0].Spec.ForProvider.DeletionProtection, got.Status.Placements[0].Protected; inSpec != tc.want || shown != tc.want {
				t.Errorf("protected = %t in the spec and %t in the status, want %t", inSpec, shown, tc.want)
			}
		})
	}
}
