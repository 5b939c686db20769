package tke

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

const (
	maxInstanceTypes = 10
	maxDataDisks     = 11
	passwordSymbols  = "()~!@#$%^&*-+={}[]:;',.?/|`"
)

var (
	diskTypes = []string{"CLOUD_PREMIUM", "CLOUD_SSD", "CLOUD_BSSD", "CLOUD_HSSD", "CLOUD_TSSD", "CLOUD_BASIC", "LOCAL_BASIC", "LOCAL_SSD", "LOCAL_NVME"}
	hostName  = regexp.MustCompile(`^[A-Za-z0-9]+([.-][A-Za-z0-9]+)*$`)
)

// completeLaunch fills in a launch configuration's defaults and checks the result.
func completeLaunch(lc *launchConfiguration) error {
	lc.DiskTypePolicy = cmp.Or(lc.DiskTypePolicy, "ORIGINAL")
	agents := world.Value(lc.EnhancedService)
	enabled := func(a *agent) *agent { return &agent{Enabled: cmp.Or(world.Value(a).Enabled, new(true))} }
	lc.EnhancedService = &enhancedService{
		SecurityService: enabled(agents.SecurityService), MonitorService: enabled(agents.MonitorService),
		AutomationToolsService: enabled(agents.AutomationToolsService),
	}
	return world.First(
		world.Require(len(lc.SecurityGroupIDs) > 0, "SecurityGroupIds is empty"),
		coded("InvalidParameterValue.InvalidSecurityGroupId", world.AllOf("SecurityGroupIds", lc.SecurityGroupIDs, SecurityGroup, SecurityGroup2)),
		world.OneOf("DiskTypePolicy", lc.DiskTypePolicy, "ORIGINAL", "AUTOMATIC"),
		world.Between("the number of InstanceTags", len(lc.InstanceTags), 0, 10),
		completeDisks(lc), completeInternet(lc.InternetAccessible), completeCharging(lc), completeNames(lc),
	)
}

func completeDisks(lc *launchConfiguration) error {
	system := lc.SystemDisk
	system.DiskType, system.DiskSize = cmp.Or(system.DiskType, new("CLOUD_PREMIUM")), cmp.Or(system.DiskSize, new(50))
	faults := []error{
		world.OneOf("SystemDisk.DiskType", *system.DiskType, diskTypes...),
		world.Between("SystemDisk.DiskSize", *system.DiskSize, 20, 2048),
		world.Between("the number of DataDisks", len(lc.DataDisks), 0, maxDataDisks),
	}
	for i := range lc.DataDisks {
		d := &lc.DataDisks[i]
		d.DiskType = cmp.Or(d.DiskType, system.DiskType)
		size := world.Value(d.DiskSize)
		boostable := (*d.DiskType == "CLOUD_HSSD" || *d.DiskType == "CLOUD_TSSD") && size > 460
		faults = append(faults,
			world.OneOf("DataDisks.DiskType", *d.DiskType, diskTypes...),
			world.Between("DataDisks.DiskSize", size, 10, 32000),
			world.Require(d.SnapshotID == nil || strings.HasPrefix(*d.SnapshotID, "snap-"), "DataDisks.SnapshotId is malformed"),
			world.Require(boostable || world.Value(d.ThroughputPerformance) == 0 && !world.Value(d.BurstPerformance),
				"extra performance needs a CLOUD_HSSD or CLOUD_TSSD disk above 460 GB"),
		)
	}
	return world.First(faults...)
}

func completeInternet(n *internetAccessible) error {
	n.InternetChargeType = cmp.Or(n.InternetChargeType, new("TRAFFIC_POSTPAID_BY_HOUR"))
	n.InternetMaxBandwidthOut = cmp.Or(n.InternetMaxBandwidthOut, new(0))
	n.PublicIPAssigned = cmp.Or(n.PublicIPAssigned, new(*n.InternetMaxBandwidthOut > 0))
	err := world.First(
		world.OneOf("InternetChargeType", *n.InternetChargeType,
			"TRAFFIC_POSTPAID_BY_HOUR", "BANDWIDTH_POSTPAID_BY_HOUR", "BANDWIDTH_PREPAID", "BANDWIDTH_PACKAGE"),
		world.Between("InternetMaxBandwidthOut", *n.InternetMaxBandwidthOut, 0, 2000),
		world.Require(!*n.PublicIPAssigned || *n.InternetMaxBandwidthOut > 0, "a public IP needs InternetMaxBandwidthOut above 0"),
		world.Require(n.BandwidthPackageID == nil || strings.HasPrefix(*n.BandwidthPackageID, "bwp-"), "BandwidthPackageId is malformed"),
	)
	reset(&n.BandwidthPackageID, *n.InternetChargeType != "BANDWIDTH_PACKAGE")
	return err
}

func completeCharging(lc *launchConfiguration) error {
	charge, market, term := lc.InstanceChargeType, lc.InstanceMarketOptions, lc.InstanceChargePrepaid
	err := world.First(
		world.OneOf("InstanceChargeType", charge, hourly, spot, prepaid, "CDCPAID"),
		world.Require((charge == spot) == (market != nil), "InstanceMarketOptions goes with SPOTPAID, and only with it"),
		world.Require((charge == prepaid) == (term != nil), "InstanceChargePrepaid goes with PREPAID, and only with it"),
	)
	switch {
	case err != nil:
		return err
	case market != nil:
		options := world.Value(market.SpotOptions)
		options.SpotInstanceType = cmp.Or(options.SpotInstanceType, "one-time")
		market.SpotOptions, market.MarketType = &options, cmp.Or(market.MarketType, "spot")
		price, err := strconv.ParseFloat(options.MaxPrice, 64)
		return world.First(
			world.Require(err == nil && price > 0, "SpotOptions.MaxPrice %q is not a price", options.MaxPrice),
			world.OneOf("MarketType", market.MarketType, "spot"),
			world.OneOf("SpotInstanceType", options.SpotInstanceType, "one-time"),
		)
	case term != nil:
		term.RenewFlag = cmp.Or(term.RenewFlag, "NOTIFY_AND_MANUAL_RENEW")
		return world.First(
			world.Require(term.Period >= 1 && term.Period <= 12 || term.Period == 24 || term.Period == 36, "Period must be 1 to 12, 24 or 36 months"),
			world.OneOf("RenewFlag", term.RenewFlag, "NOTIFY_AND_AUTO_RENEW", "NOTIFY_AND_MANUAL_RENEW", "DISABLE_NOTIFY_AND_MANUAL_RENEW"),
		)
	}
	return nil
}

func completeNames(lc *launchConfiguration) error {
	var faults []error
	if h := lc.HostNameSettings; h != nil {
		h.HostNameStyle, h.HostNameDelimiter = cmp.Or(h.HostNameStyle, "ORIGINAL"), cmp.Or(h.HostNameDelimiter, new("."))
		faults = append(faults,
			world.Require(hostName.MatchString(h.HostName) && strings.Trim(h.HostName, "0123456789") != "", "HostName %q is invalid", h.HostName),
			world.Between("the length of HostName", len(h.HostName), 2, 42),
			world.OneOf("HostNameStyle", h.HostNameStyle, "ORIGINAL", "UNIQUE"))
	}
	if n := lc.InstanceNameSettings; n != nil {
		n.InstanceNameStyle, n.InstanceNameDelimiter = cmp.Or(n.InstanceNameStyle, "ORIGINAL"), cmp.Or(n.InstanceNameDelimiter, new("."))
		faults = append(faults,
			world.Between("the length of InstanceName", len(n.InstanceName), 2, 108),
			world.OneOf("InstanceNameStyle", n.InstanceNameStyle, "ORIGINAL", "UNIQUE"))
	}
	return world.First(faults...)
}

func checkNotEmpty(disks []dataDisk) error {
	return world.Require(disks == nil || len(disks) > 0, "DataDisks must not be an empty list")
}

func checkLogin(l *loginSettings) error {
	switch {
	case l == nil:
		return nil
	case l.KeyIDs != nil && len(l.KeyIDs) != 1:
		return refuse("InvalidParameterValue", "LoginSettings.KeyIds must hold exactly one id")
	case l.KeyIDs != nil && l.Password != "", l.KeepImageLogin && (l.KeyIDs != nil || l.Password != ""):
		return refuse("InvalidParameter.Conflict", "LoginSettings takes only one of Password, KeyIds and KeepImageLogin")
	case l.Password != "":
		return checkPassword(l.Password)
	}
	return world.AllOf("LoginSettings.KeyIds", l.KeyIDs, KeyPair, KeyPair2)
}

func (c call) checkTypes(names []string) error {
	return world.First(
		world.Between("the number of InstanceTypes", len(names), 1, maxInstanceTypes),
		world.Require(len(distinct(names)) == len(names), "InstanceTypes repeats a type"),
		world.First(world.Map(names, c.checkType)...),
	)
}

func checkPassword(password string) error {
	kinds, rest := 0, password
	for _, kind := range []string{"abcdefghijklmnopqrstuvwxyz", "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789", passwordSymbols} {
		if strings.ContainsAny(password, kind) {
			kinds++
		}
		rest = strings.Join(strings.FieldsFunc(rest, func(r rune) bool { return strings.ContainsRune(kind, r) }), "")
	}
	return world.Require(len(password) >= 8 && len(password) <= 30 && kinds >= 2 && rest == "",
		"LoginSettings.Password must be 8 to 30 characters of at least two kinds: lowercase, uppercase, digits and %s", passwordSymbols)
}
