package tencent

import (
	"cmp"

	"github.com/nodepools/provider-nodepool/pkg/nodepool"
)

// These convert the members of a launch configuration, both ways. A write
// replaces a member whole, so each starts from the live one, which is zero for
// a new pool, and keeps what the model has no word for.

const (
	chargeHourly  = "POSTPAID_BY_HOUR"
	chargeSpot    = "SPOTPAID"
	chargePrepaid = "PREPAID"

	renewAutomatic = "NOTIFY_AND_AUTO_RENEW"
	renewManual    = "NOTIFY_AND_MANUAL_RENEW"

	byTraffic          = "TRAFFIC_POSTPAID_BY_HOUR"
	byBandwidthHourly  = "BANDWIDTH_POSTPAID_BY_HOUR"
	byBandwidthPrepaid = "BANDWIDTH_PREPAID"
	byPackage          = "BANDWIDTH_PACKAGE"
)

func systemDiskOf(disk nodepool.Disk) systemDisk {
	return systemDisk{string(disk.Type), valueOr(disk.SizeGiB, 0)}
}

func loginOf(login nodepool.Login) loginSettings {
	if login.Password != "" || login.KeyPair == "" {
		return loginSettings{Password: string(login.Password)}
	}
	return loginSettings{KeyIDs: []string{login.KeyPair}}
}

func chargeTypeOf(billing nodepool.Billing) string {
	switch {
	case billing.Spot != nil:
		return chargeSpot
	case billing.Prepaid != nil:
		return chargePrepaid
	}
	return chargeHourly
}

func (l *launchSettings) setBilling(billing nodepool.Billing, live prepaidTerm) {
	l.InstanceChargeType = chargeTypeOf(billing)
	if billing.Spot != nil {
		l.InstanceMarketOptions = marketOptions{"spot", spotOptions{billing.Spot.MaxPrice, "one-time"}}
	}
	if prepaid := billing.Prepaid; prepaid != nil {
		flag := live.RenewFlag // There are two ways not to renew.
		if valueOr(prepaid.AutoRenew, false) {
			flag = renewAutomatic
		} else if flag == "" || flag == renewAutomatic {
			flag = renewManual
		}
		l.InstanceChargePrepaid = prepaidTerm{prepaid.Months, flag}
	}
}

// billing goes by the charge type, as the options of the other types may linger.
func (l *launchSettings) billing() nodepool.Billing {
	switch l.InstanceChargeType {
	case chargeSpot:
		return nodepool.Billing{Spot: &nodepool.Spot{MaxPrice: l.InstanceMarketOptions.SpotOptions.MaxPrice}}
	case chargePrepaid:
		term := l.InstanceChargePrepaid
		return nodepool.Billing{Prepaid: &nodepool.Prepaid{Months: term.Period, AutoRenew: new(term.RenewFlag == renewAutomatic)}}
	}
	return nodepool.Billing{}
}

var chargeByType = map[string]nodepool.ChargeBy{
	"":                 nodepool.ChargeByTraffic,
	byTraffic:          nodepool.ChargeByTraffic,
	byBandwidthHourly:  nodepool.ChargeByBandwidth,
	byBandwidthPrepaid: nodepool.ChargeByBandwidth,
}

func internetAccessOf(spec nodepool.Spec, live internetAccess) internetAccess {
	ip := spec.Network.PublicIP
	if ip == nil {
		return internetAccess{InternetChargeType: byTraffic, PublicIPAssigned: new(false)}
	}
	access := live
	access.PublicIPAssigned, access.InternetMaxBandwidthOut = new(true), ip.BandwidthMbps
	access.BandwidthPackageID = spec.Tencent.BandwidthPackageID
	if ip.Type != cmp.Or(live.InternetServiceProvider, defaultLine) {
		access.InternetServiceProvider = ip.Type
	}
	switch {
	case ip.ChargeBy == "":
		access.InternetChargeType = byPackage
	case ip.ChargeBy == nodepool.ChargeByTraffic:
		access.InternetChargeType = byTraffic
	case chargeByType[live.InternetChargeType] == nodepool.ChargeByBandwidth:
	case spec.Billing.Prepaid != nil:
		access.InternetChargeType = byBandwidthPrepaid
	default:
		access.InternetChargeType = byBandwidthHourly
	}
	return access
}

func (a internetAccess) read() (ip *nodepool.PublicIP, packageID string) {
	if a.InternetMaxBandwidthOut == 0 || !valueOr(a.PublicIPAssigned, true) {
		return nil, ""
	}
	if a.InternetChargeType == byPackage {
		packageID = a.BandwidthPackageID
	}
	return &nodepool.PublicIP{
		BandwidthMbps: a.InternetMaxBandwidthOut,
		ChargeBy:      chargeByType[a.InternetChargeType],
		Type:          cmp.Or(a.InternetServiceProvider, defaultLine),
	}, packageID
}

func agentsOf(a nodepool.TencentAgents) agents {
	return agents{agent{a.Security}, agent{a.Monitor}, agent{a.Automation}}
}

// read reports an agent that was never switched as on, which is CVM's default.
func (a agents) read() nodepool.TencentAgents {
	on := func(a agent) *bool { return new(valueOr(a.Enabled, true)) }
	return nodepool.TencentAgents{Security: on(a.SecurityService), Monitor: on(a.MonitorService), Automation: on(a.AutomationToolsService)}
}

// namingOf is zero where Tencent is to name the servers.
func namingOf(n *nodepool.TencentNaming, live naming) naming {
	if n == nil || n.Name == "" {
		return naming{}
	}
	return naming{n.Name, n.Style, n.Suffix, live.Delimiter}
}

func (n naming) read() *nodepool.TencentNaming {
	if n.Name == "" {
		return nil
	}
	return &nodepool.TencentNaming{Name: n.Name, Style: cmp.Or(n.Style, "ORIGINAL"), Suffix: n.Suffix}
}
