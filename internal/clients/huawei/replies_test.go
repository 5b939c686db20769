package huawei

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

func (m *managed) onOlderBuild() {
	m.req.Spec.ClusterID = m.cloud.AddCluster(sim.ClusterSpec{Cloud: sim.Huawei, OlderBuild: true})
}

func TestOlderBuildKeepsItsNodesAndCountsThem(t *testing.T) {
	onBothSides(t, func(m *managed) {
		m.onOlderBuild()
		m.apply(func(s *nodepool.Spec) { s.Scaling.Replicas = new(2) })
		plan := m.apply(func(s *nodepool.Spec) { s.Labels = nodepool.Labels{"team": "web"} })
		equal(m.T, "ready nodes", plan.Status.Nodes.Ready, 2)
		equal(m.T, "removals", len(m.cloud.Removals()), 0)
	})
}

func TestPeriodThatIsNotShownIsNoChange(t *testing.T) {
	onBothSides(t, func(m *managed) {
		m.onOlderBuild()
		plan := m.apply(func(s *nodepool.Spec) {
			s.Scaling.Replicas, s.Billing.Prepaid, s.Huawei.AutoPay = new(0), &nodepool.Prepaid{Months: 3, AutoRenew: new(true)}, new(true)
		})
		equal(m.T, "changes", plan.Changes, nil)
		equal(m.T, "unmodelled", m.live().Unmodelled, []string{"the prepaid period, which CCE does not show"})
	})
}

func TestScaleOutEvensTheZones(t *testing.T) {
	onBothSides(t, func(m *managed) {
		m.apply(func(s *nodepool.Spec) {
			s.Network.Zones, s.Scaling.Autoscaling = []string{sim.HuaweiZone, sim.HuaweiZone2}, &nodepool.Bounds{Max: 9}
		})
		check(m.T, m.driver.setCount(m.Context(), m.live(), 2, groupName(sim.HuaweiType, sim.HuaweiZone2), defaultGroup))
		m.apply(func(s *nodepool.Spec) { s.Scaling.Autoscaling.Min = 6 })
		zones := map[string]int{}
		for _, n := range m.pool().Nodes {
			zones[n.Zone]++
		}
		equal(m.T, "nodes by zone", zones, map[string]int{sim.HuaweiZone: 3, sim.HuaweiZone2: 3})
	})
}

func TestOneOddPoolBlocksNoOther(t *testing.T) {
	item := func(id, template string) string {
		body := strings.Replace(livePool{template: `"k8sTags":{"a":"b"},` + template}.reply().body, "p1", id, 1)
		return strings.TrimSuffix(strings.TrimPrefix(body, `{"kind":"List","items":[`), `]}`)
	}
	d, _ := answering(t, reply{body: `{"items":[` + item("odd", `"taints":{}`) + "," +
		item("quoted", `"billingMode":1,"extendParam":{"maxPods":"64","dockerBaseSize":"","isAutoRenew":true,"periodNum":"3","agency_name":"7"}`) + `]}`})
	pools, err := d.List(t.Context(), "c1")
	check(t, err)
	odd, quoted := pools[0], pools[1]
	equal(t, "states", []driver.PoolState{odd.State, quoted.State}, []driver.PoolState{driver.PoolPartial, driver.PoolActive})
	equal(t, "labels", odd.Spec.Labels, map[string]string{"a": "b"})
	equal(t, "size", odd.Status.Nodes.Desired, 2)
	equal(t, "why", odd.Status.Shortage.Message, "CCE does not show the pool's spec.nodeTemplate.taints in a form that this version can read")
	if _, err := d.Update(t.Context(), edited(t, odd, ``, "marks")); !errors.Is(err, nodepool.ErrRejected) {
		t.Errorf("an update of the odd pool: got %v, want a refusal", err)
	}
	equal(t, "maxPods", quoted.Spec.MaxPods, new(64))
	equal(t, "nodeRole", quoted.Spec.NodeRole, "7")
	equal(t, "billing", quoted.Spec.Billing.Prepaid, &nodepool.Prepaid{Months: 3, AutoRenew: new(true)})
}

func TestAddonWithQuotedValues(t *testing.T) {
	onBothSides(t, func(m *managed) {
		m.cloud.EditAutoscaler(sim.HuaweiCluster, func(a *sim.Autoscaler) {
			a.Options["coresTotal"], a.Options["scaleDownEnabled"] = json.RawMessage(`"32000"`), json.RawMessage(`"true"`)
		})
		live, err := m.driver.Autoscaler(m.Context(), sim.HuaweiCluster)
		check(m.T, err)
		equal(m.T, "maxCPU", live.Options.Huawei.MaxCPU, new(32000))
		equal(m.T, "scale-down", live.Options.ScaleDown.Enabled, new(true))
		check(m.T, m.driver.SetAutoscaler(m.Context(), sim.HuaweiCluster, live, nodepool.AutoscalerOptions{ScaleDown: nodepool.ScaleDown{Enabled: new(false)}}))
		equal(m.T, "written", string(m.cloud.Autoscaler(sim.HuaweiCluster).Options["scaleDownEnabled"]), "false")
	})
}

func TestAddonListOfNoAddonOrNoCluster(t *testing.T) {
	d, _ := answering(t, reply{body: `{"kind":"Addon","items":null}`})
	live, err := d.Autoscaler(t.Context(), "c1")
	check(t, err)
	equal(t, "state", live.State, driver.AutoscalerMissing)

	onBothSides(t, func(m *managed) {
		m.cloud.DeleteCluster(sim.HuaweiCluster)
		if _, err := m.driver.Autoscaler(m.Context(), sim.HuaweiCluster); !errors.Is(err, nodepool.ErrClusterNotFound) {
			m.Errorf("got %v, want ErrClusterNotFound", err)
		}
	})
}
