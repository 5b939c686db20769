package huawei

import (
	"strings"
	"testing"

	"github.com/nodepools/provider-nodepool/internal/sim"
	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

func TestSuccessorAndExportKeepWhatProtectsNodes(t *testing.T) {
	onBothSides(t, func(m *managed) {
		m.apply(func(s *nodepool.Spec) {
			s.Scaling.Replicas = new(0)
			s.Huawei = nodepool.HuaweiSpec{OSHardening: new(true), RequireMetadataTokens: new(true), AutoRepair: new(true)}
		})
		want := m.req.Spec.Huawei
		m.req.Spec.Huawei = nodepool.HuaweiSpec{}
		m.succeed()
		config := string(m.cloud.Config(m.req.Record.PoolID))
		for _, member := range []string{`"securityReinforcementType":"cybersecurity"`, `"serverMetadataHttpTokens":"required"`, `"policy":"restartNode"`} {
			if !strings.Contains(config, member) {
				m.Errorf("the successor lacks %s: %s", member, config)
			}
		}
		exported, err := m.client.Export(m.Context(), sim.HuaweiCluster)
		check(m.T, err)
		want.EnterpriseProjectID = "0"
		equal(m.T, "exported", exported[0].Spec.Huawei, want)
		equal(m.T, "unmodelled", m.live().Unmodelled, nil)
	})
}

func TestUnmodelledSettingsAreNamed(t *testing.T) {
	for want, live := range map[string]livePool{
		"": {
			template: `"nodeNameTemplate":{"nodeNamePrefix":""},"partition":"center","isStatic":false,"runtime":{"runtimeClass":"runc"},
				"volumeConfig":{"volumeResetPolicy":"reset_managed_volumes"},"extendParam":{"kubeReservedPid":0,"offloadNode":null}`,
			spec: twoTypes,
		},
		"extendParam.enabledCESMonitoring extendParam.kubeReservedPid": {template: `"extendParam":{"kubeReservedPid":100,"enabledCESMonitoring":true}`},
		"nodeTemplate.nodeNameTemplate nodeTemplate.waitPostInstallFinish runtime.runtimeClass": {
			template: `"nodeNameTemplate":{"nodeNamePrefix":"a"},"waitPostInstallFinish":true,"runtime":{"runtimeClass":"kata"}`,
		},
		"autoscaling.scaleDownUnneededTime repairPolicy.policy": {
			spec: `"autoscaling":{"scaleDownUnneededTime":0,"scaleDownUtilizationThreshold":-1},"repairPolicy":{"enable":true,"policy":"replaceNode"}`,
		},
		"extensionScaleGroups.capacityReservationSpecification": {spec: strings.Replace(twoTypes, `"none"`, `"targeted"`, 1)},
	} {
		_, _, pool := live.open(t)
		equal(t, "unmodelled", strings.Join(pool.Unmodelled, " "), want)
	}
}
