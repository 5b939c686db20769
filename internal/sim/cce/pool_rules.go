package cce

import (
	"cmp"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

const (
	maxClusterNodes = 2000
	maxLabels       = 20
	maxTags         = 8
	maxScriptChars  = 10240
	prepaidMode     = 1
	refresh         = "refresh"
	// clusterTag is added to every pool. A request that sends it back is refused, as for any key with its prefix.
	clusterTag = "CCE-Cluster-ID"
)

var (
	poolName     = regexp.MustCompile(`^[a-z]([a-z0-9-]{0,48}[a-z0-9])?$`)
	groupName    = regexp.MustCompile(`^[a-z]([a-z0-9-]{0,53}[a-z0-9])?$`)
	passwordHash = regexp.MustCompile(`^\$6\$[./0-9A-Za-z]{1,16}\$[./0-9A-Za-z]{86}$`)
	tagKey       = regexp.MustCompile(`^[\pL\pN_.:=+@-]([\pL\pN _.:=+@-]{0,126}[\pL\pN_.:=+@-])?$`)
	tagValue     = regexp.MustCompile(`^[\pL\pN _.:/=+@-]{0,255}$`)
)

// complete fills in a spec's defaults and checks the result. old is nil for a new pool.
func (c call) complete(s, old *nodePoolSpec) error {
	t := &s.NodeTemplate
	s.LabelPolicyOnExistingNodes = cmp.Or(s.LabelPolicyOnExistingNodes, refresh)
	s.TaintPolicyOnExistingNodes = cmp.Or(s.TaintPolicyOnExistingNodes, refresh)
	s.UserTagsPolicyOnExistingNodes = cmp.Or(s.UserTagsPolicyOnExistingNodes, "ignore")
	t.ServerEnterpriseProjectID = cmp.Or(t.ServerEnterpriseProjectID, "0")
	t.HostnameConfig = &hostnameConfig{Type: cmp.Or(world.Value(t.HostnameConfig).Type, "privateIp")}
	t.Runtime = new(world.Value(t.Runtime))
	t.Runtime.Name = cmp.Or(t.Runtime.Name, c.defaultRuntime())
	defaultGroupDropped := old != nil && t.Flavor == ""
	return world.First(
		world.OneOf("type", s.Type, "vm", "ElasticBMS", "pm"),
		world.Require(defaultGroupDropped || machineNamed(t.Flavor).bareMetal == (s.Type != "vm"), "the flavor %q does not suit a pool of type %s", t.Flavor, s.Type),
		world.Require(defaultGroupDropped || t.AZ == randomZone || slices.Contains(zones, t.AZ), "Az [%s] is not in available az list", t.AZ),
		world.OneOf("labelPolicyOnExistingNodes", s.LabelPolicyOnExistingNodes, refresh, "ignore"),
		world.OneOf("taintPolicyOnExistingNodes", s.TaintPolicyOnExistingNodes, refresh, "ignore"),
		world.OneOf("userTagsPolicyOnExistingNodes", s.UserTagsPolicyOnExistingNodes, refresh, "ignore"),
		world.OneOf("hostnameConfig.type", t.HostnameConfig.Type, "privateIp", "cceNodeName"),
		world.OneOf("runtime.name", t.Runtime.Name, "docker", "containerd"),
		world.Require(!world.Value(s.RepairPolicy).Enable || s.RepairPolicy.Policy == "restartNode", "repairPolicy.policy must be restartNode"),
		world.Between("the number of initializedConditions", len(t.InitializedConditions), 0, 2),
		completeOS(t, world.Value(old).NodeTemplate.OS), completeLogin(&t.Login), completeAutoscaling(&s.Autoscaling), c.completeNetwork(s),
		completeExtendParam(&t.ExtendParam), checkBilling(t), completeStorage(s), c.checkGroups(s, world.Value(old).ExtensionScaleGroups),
	)
}

func (c call) defaultRuntime() string {
	if c.cluster.Version < "v1.25" {
		return "docker"
	}
	return "containerd"
}

func completeOS(t *nodeTemplate, current string) (err error) {
	if t.ExtendParam.SecurityReinforcementType == "null" {
		t.ExtendParam.SecurityReinforcementType = ""
	}
	switch image := t.ExtendParam.NodeImageID; {
	case t.ExtendParam.SecurityReinforcementType != "" && cmp.Or(t.OS, OS) != OS:
		return refuse(codeInvalid, "only %s can be hardened", OS)
	case image != "" && image != CustomImage:
		return refuse(codeInvalid, "the image %q does not exist", image)
	case t.OS == "" && image == "":
		return refuse(codeInvalid, "OS:should not be empty")
	case t.OS == "" || t.OS != current:
		t.OS, err = supportedOS(cmp.Or(t.OS, OS))
	}
	return err
}

func completeLogin(l *login) error {
	l.RemoveSSHKey, l.RemoveUserPassword = false, false
	if (l.SSHKey == "") == (l.UserPassword.Password == "") {
		return refuse(codeInvalid, "login needs exactly one of sshKey and userPassword")
	}
	if l.SSHKey != "" {
		l.UserPassword = userPassword{}
		return world.OneOf("login.sshKey", l.SSHKey, KeyPair, KeyPair2)
	}
	l.UserPassword.Username = cmp.Or(l.UserPassword.Username, "root")
	hash, err := base64.StdEncoding.DecodeString(l.UserPassword.Password)
	return world.Require(err == nil && passwordHash.Match(hash), "the password must be a salted SHA-512 crypt hash in base64")
}

func completeAutoscaling(a *nodePoolNodeAutoscaling) error {
	if !a.Enable {
		*a = nodePoolNodeAutoscaling{} // The other members are not kept while it is off.
	}
	if world.Value(a.ScaleDownUnneededTime) == -1 {
		a.ScaleDownUnneededTime = nil
	}
	if world.Value(a.ScaleDownUtilizationThreshold) == -1 {
		a.ScaleDownUtilizationThreshold = nil
	}
	return world.First(checkBounds(a.MinNodeCount, a.MaxNodeCount),
		world.Require(a.ScaleDownCooldownTime >= 0 && a.Priority >= 0, "scaleDownCooldownTime and priority must not be negative"))
}

func checkBounds(low, high int) error {
	return world.First(world.Between("maxNodeCount", high, 0, maxClusterNodes), world.Between("minNodeCount", low, 0, high))
}

func (c call) completeNetwork(s *nodePoolSpec) error {
	t := &s.NodeTemplate
	nic, ip := &t.NodeNicSpec.PrimaryNic, &t.PublicIP
	if len(nic.SubnetList) > 0 {
		nic.SubnetID = nic.SubnetList[0]
	}
	nic.SubnetID = cmp.Or(nic.SubnetID, Subnet)
	faults := []error{
		coded(codeSubnet, world.First(world.AllOf("subnetList", nic.SubnetList, Subnet, Subnet2), world.OneOf("subnetId", nic.SubnetID, Subnet, Subnet2))),
		world.Require(len(nic.FixedIPs) == 0 && nic.IPBlock == "" && len(t.NodeNicSpec.ExtNics) == 0, "fixedIps, ipBlock and extNics are not supported in a node pool"),
		world.AllOf("customSecurityGroups", s.CustomSecurityGroups, SecurityGroup, SecurityGroup2),
		world.AllOf("podSecurityGroups", world.Map(s.PodSecurityGroups, func(g securityID) string { return g.ID }), SecurityGroup, SecurityGroup2),
		world.Require(len(s.PodSecurityGroups) == 0 || !c.cluster.NoTurbo, "podSecurityGroups need a Turbo cluster"),
	}
	if *ip != (nodeEipSpec{}) {
		ip.Bandwidth.Sharetype = cmp.Or(ip.Bandwidth.Sharetype, "PER")
		faults = append(faults,
			world.Require(ip.Iptype != "", "publicIP.iptype is required"),
			world.Between("publicIP.bandwidth.size", ip.Bandwidth.Size, 1, 2000),
			world.OneOf("publicIP.bandwidth.chargemode", ip.Bandwidth.Chargemode, "", "bandwidth", "traffic"),
			world.OneOf("publicIP.bandwidth.sharetype", ip.Bandwidth.Sharetype, "PER"))
	}
	return world.First(faults...)
}

func completeExtendParam(e *nodeExtendParam) error {
	e.MaxPods = cmp.Or(e.MaxPods, 110)
	_, preErr := base64.StdEncoding.DecodeString(e.PreInstall)
	_, postErr := base64.StdEncoding.DecodeString(e.PostInstall)
	return world.First(
		world.OneOf("securityReinforcementType", e.SecurityReinforcementType, "", "cybersecurity"),
		world.OneOf("serverMetadataHttpTokens", e.ServerMetadataHTTPTokens, "", "optional", "required"),
		world.Between("maxPods", e.MaxPods, 16, 256),
		world.Between("containerBaseSize", cmp.Or(e.ContainerBaseSize, e.DockerBaseSize, 10), 10, 500),
		world.Require(preErr == nil && postErr == nil, "preInstall and postInstall must be base64"),
		world.Between("the length of preInstall and postInstall", len(e.PreInstall)+len(e.PostInstall), 0, maxScriptChars),
		world.Require(min(e.KubeReservedCPU, e.KubeReservedMem, e.SystemReservedCPU, e.SystemReservedMem) >= 0, "reserved resources must not be negative"),
	)
}

func checkBilling(t *nodeTemplate) error {
	e := t.ExtendParam
	price, priceErr := strconv.ParseFloat(e.SpotPrice, 64)
	faults := []error{
		world.Between("billingMode", t.BillingMode, 0, prepaidMode),
		world.OneOf("marketType", e.MarketType, "", "spot"),
		world.Require(e.SpotPrice == "" || e.MarketType == "spot" && priceErr == nil && price > 0, "spotPrice must be a price, and needs marketType spot"),
		world.OneOf("isAutoRenew", e.IsAutoRenew, "", "true", "false"),
		world.OneOf("isAutoPay", e.IsAutoPay, "", "true", "false"),
	}
	if t.BillingMode == prepaidMode {
		faults = append(faults,
			world.Require(e.MarketType == "", "spot nodes need billingMode 0"),
			world.OneOf("periodType", e.PeriodType, "month", "year"),
			world.Between("periodNum", e.PeriodNum, 1, map[string]int{"month": 9, "year": 3}[e.PeriodType]))
	}
	return world.First(faults...)
}

// checkMetadata drops the labels that CCE adds from t and checks the rest.
func checkMetadata(t *nodeTemplate) error {
	maps.DeleteFunc(t.K8sTags, func(key, _ string) bool { return strings.Contains(key, ownLabelDomain) })
	_, tagErr := world.Index("userTags", t.UserTags, func(t userTag) (string, string) { return t.Key, t.Value })
	faults := []error{
		world.CheckMetadata(t.K8sTags, plainTaints(t.Taints)), tagErr,
		world.Between("the number of k8sTags", len(t.K8sTags), 0, maxLabels),
		world.Between("the number of taints", len(t.Taints), 0, maxLabels),
		world.Between("the number of userTags", len(t.UserTags), 0, maxTags),
	}
	for _, tag := range t.UserTags {
		faults = append(faults,
			world.Require(tagKey.MatchString(tag.Key) && tagValue.MatchString(tag.Value), "the tag %q has an invalid key or value", tag.Key),
			world.Require(!strings.HasPrefix(tag.Key, "CCE-") && !strings.HasPrefix(tag.Key, "__type_baremetal"), "the tag key %q is reserved", tag.Key))
	}
	return world.First(faults...)
}

func (c call) checkGroups(s *nodePoolSpec, old []extensionScaleGroup) error {
	t, groups := s.NodeTemplate, s.ExtensionScaleGroups
	if len(groups) == 0 {
		return world.Require(t.Flavor != "", "a node pool needs at least one scale group")
	}
	_, nameErr := world.Index("extensionScaleGroups", groups, func(g extensionScaleGroup) (string, string) { return g.Metadata.Name, "" })
	faults := []error{
		nameErr, world.Between("the number of extensionScaleGroups", len(groups), 0, 9),
		world.Require(t.AZ != randomZone, "az random cannot be combined with extensionScaleGroups"),
	}
	first := machineNamed(cmp.Or(t.Flavor, groups[0].Spec.Flavor))
	placed := map[[2]string]bool{{t.Flavor, t.AZ}: true}
	for _, g := range groups {
		name, m, zone := g.Metadata.Name, machineNamed(g.Spec.Flavor), cmp.Or(g.Spec.AZ, t.AZ)
		was := scaleGroup(old, name)
		if g.Metadata.UID == "" {
			faults = append(faults, c.checkFlavor(g.Spec.Flavor))
		} else {
			faults = append(faults, world.Require(g.Metadata.UID == was.Metadata.UID && g.Spec.Flavor == was.Spec.Flavor && zone == cmp.Or(was.Spec.AZ, zone),
				"the scale group %q has another uid, flavor or az", name))
		}
		faults = append(faults,
			world.Require(groupName.MatchString(name) && name != world.DefaultGroup, "the scale group name %q is invalid", name),
			world.OneOf("extensionScaleGroups.az", zone, zones...),
			world.Require(!placed[[2]string{m.name, zone}], "two scale groups have the flavor %s in %s", m.name, zone),
			world.Require(m.gpu == first.gpu && m.arm == first.arm && m.bareMetal == first.bareMetal, "%s and %s differ in node type or GPU model", m.name, first.name),
			checkBounds(g.Spec.Autoscaling.MinNodeCount, g.Spec.Autoscaling.MaxNodeCount))
		placed[[2]string{m.name, zone}] = true
	}
	return world.First(faults...)
}
