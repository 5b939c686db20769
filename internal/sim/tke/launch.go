package tke

import (
	"cmp"
	"encoding/base64"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

func (c call) newLaunchConfiguration(p *world.Pool, in createLaunchConfigurationRequest) error {
	t := templateOf(p)
	lc := &t.LaunchConfiguration
	world.Overlay(lc, in)
	lc.InstanceTypes, t.Metadata = one(in.InstanceType), in.Metadata
	p.Password, t.KeepImageLogin = in.LoginSettings.Password, in.LoginSettings.KeepImageLogin
	return world.First(
		world.Require(in.InstanceTypes == nil, "InstanceType and InstanceTypes cannot be given together"),
		c.checkType(in.InstanceType), checkLogin(in.LoginSettings), checkNotEmpty(in.DataDisks), completeLaunch(lc), checkLaunchFits(*lc),
	)
}

// scaled finds the pool of a scaling group or launch configuration. Neither exists while the pool is made or deleted.
func (c call) scaled(id, prefix string) *world.Pool {
	if p := c.Pools[poolID(id, prefix)]; p != nil && c.sees(p.Cluster) && isRegular(p) && p.State != world.PoolCreating && p.State != world.PoolDeleting {
		return p
	}
	return nil
}

// allScaled is scaled for many ids. With none it returns all of the caller's pools.
func (c call) allScaled(ids []string, prefix string) []*world.Pool {
	if len(ids) == 0 {
		prefix = poolPrefix
		for _, cl := range c.clusters(nil) {
			ids = append(ids, world.Map(cl.Pools, func(p *world.Pool) string { return p.ID })...)
		}
	}
	pools := world.Map(distinct(ids), func(id string) *world.Pool { return c.scaled(id, prefix) })
	return world.Where(pools, func(p *world.Pool) bool { return p != nil })
}

func launchNotFound(id string) error {
	return refuse("ResourceNotFound.LaunchConfigurationIdNotFound", "the launch configuration %q does not exist", id)
}

func (c call) modifyLaunchConfiguration(in modifyLaunchConfigurationAttributesRequest) error {
	p := c.scaled(in.LaunchConfigurationID, launchPrefix)
	if p == nil {
		return launchNotFound(in.LaunchConfigurationID)
	}
	t := templateOf(p)
	lc := world.Clone(t.LaunchConfiguration)
	if charge := world.Value(in.InstanceChargeType); charge != "" && charge != lc.InstanceChargeType {
		lc.InstanceMarketOptions, lc.InstanceChargePrepaid = nil, nil
	}
	in.LaunchConfigurationID = ""
	world.Overlay(&lc, in)
	faults := []error{
		world.Require(in.ImageID == nil && in.ImageFamily == nil && in.UserData == nil && in.LaunchConfigurationName == nil,
			"TKE owns the image, user data and name of a node pool's launch configuration"),
		checkLogin(in.LoginSettings), checkNotEmpty(in.DataDisks), completeLaunch(&lc), checkLaunchFits(lc),
	}
	if in.InstanceTypes != nil {
		faults = append(faults, c.checkTypes(in.InstanceTypes))
	}
	if err := world.First(faults...); err != nil {
		return err
	}
	if in.LoginSettings != nil {
		p.Password, t.KeepImageLogin = in.LoginSettings.Password, in.LoginSettings.KeepImageLogin
	}
	lc.InstanceType = lc.InstanceTypes[0]
	t.LaunchConfiguration, t.Metadata = lc, cmp.Or(in.Metadata, t.Metadata)
	t.launchChanged()
	return nil
}

func (c call) clearLaunchConfiguration(in clearLaunchConfigurationAttributesRequest) error {
	p := c.scaled(in.LaunchConfigurationID, launchPrefix)
	if p == nil {
		return launchNotFound(in.LaunchConfigurationID)
	}
	t := templateOf(p)
	lc := &t.LaunchConfiguration
	reset(&lc.DataDisks, in.ClearDataDisks)
	reset(&lc.DisasterRecoverGroupIDs, in.ClearDisasterRecoverGroupIDs)
	reset(&lc.HostNameSettings, in.ClearHostNameSettings)
	reset(&lc.InstanceNameSettings, in.ClearInstanceNameSettings)
	reset(&lc.InstanceTags, in.ClearInstanceTags)
	reset(&t.Metadata, in.ClearMetadata)
	t.launchChanged()
	return nil
}

func reset[T any](field *T, asked bool) {
	if asked {
		*field = *new(T)
	}
}

func (c call) describeLaunchConfigurations(in describeLaunchConfigurationsRequest) (out describeLaunchConfigurationsResponse, err error) {
	if err := checkSelection(in.LaunchConfigurationIDs, in.Filters); err != nil {
		return out, err
	}
	out.LaunchConfigurationSet, out.TotalCount, err = page(c, c.allScaled(in.LaunchConfigurationIDs, launchPrefix), query{in.Filters, in.Offset, in.Limit},
		fields[*world.Pool]{"launch-configuration-id": func(p *world.Pool) []string { return one(launchID(p)) }}, renderLaunch)
	return out, err
}

func launchName(p *world.Pool) string { return "tke-" + p.ID }

func renderLaunch(p *world.Pool) launchConfiguration {
	t := templateOf(p)
	lc := t.LaunchConfiguration
	lc.LaunchConfigurationID, lc.LaunchConfigurationName, lc.LaunchConfigurationStatus = launchID(p), launchName(p), "NORMAL"
	lc.AutoScalingGroupAbstractSet = []autoScalingGroupAbstract{{AutoScalingGroupID: groupID(p), AutoScalingGroupName: groupName(p)}}
	lc.CreatedTime, lc.UpdatedTime, lc.VersionNumber = timestamp(p.Created), timestamp(t.launchUpdated), t.launchVersion
	lc.ImageID = cmp.Or(p.Image, imageOf(p.OS))
	lc.UserData = base64.StdEncoding.EncodeToString([]byte("#!/bin/sh\ntke-join " + p.Cluster.ID + "\n"))
	// What is unset reads back as an empty shell.
	lc.LoginSettings = &limitedLoginSettings{KeyIDs: append([]string{}, lc.LoginSettings.KeyIDs...)}
	lc.InstanceChargePrepaid = new(world.Value(lc.InstanceChargePrepaid))
	lc.HostNameSettings, lc.InstanceNameSettings = new(world.Value(lc.HostNameSettings)), new(world.Value(lc.InstanceNameSettings))
	return lc
}
