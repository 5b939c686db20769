package huawei

import (
	"cmp"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/GehirnInc/crypt/sha512_crypt"

	"github.com/nodepools/provider-nodepool/internal/optional"
	"github.com/nodepools/provider-nodepool/pkg/nodepool/model"
)

const (
	// loginUser is the user whose password is set.
	loginUser = "root"
	// noScript replaces a removed script, since CCE may take "" for "no change".
	noScript = "# no script\n"
)

// newPool returns the create request for a normalized spec.
func newPool(spec model.Spec) (nodePool, error) {
	credential, err := loginOf(spec.Login)
	if err != nil {
		return nodePool{}, err
	}
	h := spec.Huawei
	p := poolSpec{
		Type:             h.Type,
		InitialNodeCount: cmp.Or(optional.Value(spec.Scaling.Replicas), optional.Value(spec.Scaling.Autoscaling).FirstSize()),
		Autoscaling:      autoscalingOf(spec, autoscaling{}),
		NodeManagement:   nodeManagement{h.ServerGroupID},
		SecurityGroups:   spec.Network.SecurityGroupIDs,
		ScaleGroups:      groupsOf(spec, nil),
		RepairPolicy:     repairOf(spec),
		policies:         policiesOf(spec.UpdateRunningNodes),
		Template: template{
			Flavor:                optional.First(spec.Machine.InstanceTypes),
			Zone:                  cmp.Or(optional.First(spec.Network.Zones), randomZone),
			OS:                    spec.OS,
			Login:                 credential,
			RootVolume:            volumeOf(spec.SystemDisk, nil),
			DataVolumes:           volumesOf(spec.DataDisks, nil),
			Storage:               storageOf(spec),
			PublicIP:              publicIPOf(spec.Network.PublicIP),
			Labels:                labelsOf(spec),
			Taints:                taintsOf(spec.Taints),
			Tags:                  tagsOf(spec.Tags),
			Runtime:               containerRuntime{Name: spec.Runtime.Name},
			InitializedConditions: conditionsOf(spec),
			Hostname:              hostnameConfig{h.HostnameType},
			EnterpriseProjectID:   h.EnterpriseProjectID,
			Configurations:        initialConfiguration(spec.KubeletArgs),
			Extend:                extendParamOf(spec),
		},
	}
	t := &p.Template
	t.NIC.Primary.Subnet = optional.First(spec.Network.SubnetIDs)
	if len(spec.Network.SubnetIDs) > 1 {
		t.NIC.Primary.Subnets = spec.Network.SubnetIDs
	}
	if spec.Billing.Prepaid != nil {
		t.BillingMode = billingPrepaid
	}
	if len(spec.KubeletArgs) > 0 {
		t.Labels[kubeletLabel] = kubeletMark(spec.KubeletArgs)
	}
	for _, id := range h.PodSecurityGroupIDs {
		p.PodSecurityGroups = append(p.PodSecurityGroups, securityGroup{id})
	}
	return nodePool{Kind: "NodePool", APIVersion: "v3", Metadata: metadata{Name: spec.Name}, Spec: p}, nil
}

func extendParamOf(spec model.Spec) extendParam {
	h := spec.Huawei
	e := extendParam{
		MaxPods:           spec.MaxPods,
		ContainerBaseSize: h.ContainerBaseSizeGiB,
		KubeCPU:           h.KubeReserved.CPUMillicores,
		KubeMemory:        h.KubeReserved.MemoryMiB,
		SystemCPU:         h.SystemReserved.CPUMillicores,
		SystemMemory:      h.SystemReserved.MemoryMiB,
		NICMultiqueue:     h.NICMultiqueue,
		NICThreshold:      h.NICThreshold,
		mutableParam:      mutableParamOf(spec, mutableParam{}),
	}
	if optional.Value(h.RequireMetadataTokens) {
		e.MetadataTokens = tokensRequired
	}
	if spec.Billing.Spot != nil {
		e.MarketType = marketSpot
	}
	if prepaid := spec.Billing.Prepaid; prepaid != nil {
		e.PeriodType, e.Periods = "month", prepaid.Months
		if prepaid.Months%12 == 0 {
			e.PeriodType, e.Periods = "year", prepaid.Months/12
		}
		e.AutoRenew = strconv.FormatBool(optional.Value(prepaid.AutoRenew))
		e.AutoPay = strconv.FormatBool(optional.Value(h.AutoPay))
	}
	return e
}

// mutableParamOf sends an empty member only to clear a live one.
func mutableParamOf(spec model.Spec, live mutableParam) mutableParam {
	member := func(text string, live *string) *string {
		if text == "" && optional.Value(live) == "" {
			return nil
		}
		return &text
	}
	script := func(text string, live *string) *string {
		if optional.Value(live) != "" {
			text = cmp.Or(text, noScript)
		}
		return optional.Pointer(encode(text))
	}
	var hardening *string
	if optional.Value(spec.Huawei.OSHardening) {
		hardening = new(hardened)
	} else if optional.Value(live.Hardening) == hardened {
		hardening = new(notHardened) // CCE takes "" for "no change".
	}
	return mutableParam{
		Hardening:   hardening,
		PreInstall:  script(spec.Scripts.PreInstall, live.PreInstall),
		PostInstall: script(spec.Scripts.PostInstall, live.PostInstall),
		ImageID:     member(spec.ImageID, live.ImageID),
		Agency:      member(spec.NodeRole, live.Agency),
		SpotPrice:   optional.Pointer(optional.Value(spec.Billing.Spot).MaxPrice),
		Monitoring:  live.Monitoring,
	}
}

func encode(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func loginOf(l model.Login) (login, error) {
	if l.Password == "" {
		return login{KeyPair: l.KeyPair}, nil
	}
	hash, err := hashPassword(l.Password, rand.Text()[:sha512_crypt.SaltLenMax])
	return login{Password: userPassword{Username: loginUser, Hash: hash}}, err
}

// hashPassword returns the base64 of a SHA-512-crypt string, as CCE wants it.
func hashPassword(password model.Secret, salt string) (string, error) {
	hash, err := sha512_crypt.New().Generate([]byte(password), []byte(sha512_crypt.MagicPrefix+salt))
	if err != nil {
		return "", fmt.Errorf("hash the password: %w", err)
	}
	return encode(hash), nil
}

// secretsOf lists what a request made from the spec must not leak through an error.
func secretsOf(spec model.Spec, l login) []string {
	return append(spec.Secrets(), l.Password.Hash, readScript(&l.Password.Hash))
}

func autoscalingOf(spec model.Spec, live autoscaling) autoscaling {
	bounds := spec.Scaling.Autoscaling
	live.Enable, live.Min, live.Max = bounds != nil, optional.Value(bounds).Min, optional.Value(bounds).Max
	live.Cooldown = optional.Value(cmp.Or(spec.Huawei.ScaleDownCooldownMinutes, &live.Cooldown))
	live.Priority = optional.Value(cmp.Or(spec.Huawei.Priority, &live.Priority))
	return live
}

func repairOf(spec model.Spec) repairPolicy {
	if !optional.Value(spec.Huawei.AutoRepair) {
		return repairPolicy{}
	}
	return repairPolicy{Enable: true, Policy: restartNode}
}

func policiesOf(u model.UpdateRunningNodes) policies {
	policy := func(refresh *bool) string {
		if optional.Value(refresh) {
			return policyRefresh
		}
		return policyIgnore
	}
	return policies{LabelPolicy: policy(u.Labels), TaintPolicy: policy(u.Taints), TagPolicy: policy(u.Tags)}
}

func publicIPOf(ip *model.PublicIP) publicIP {
	if ip == nil {
		return publicIP{}
	}
	return publicIP{Type: ip.Type, Bandwidth: bandwidth{ChargeMode: strings.ToLower(string(ip.ChargeBy)), Size: ip.BandwidthMbps, ShareType: "PER"}}
}

// The functions below never return nil, since an update clears with an empty value.

func labelsOf(spec model.Spec) map[string]string {
	labels := map[string]string{}
	maps.Copy(labels, spec.Labels)
	if optional.Value(spec.DeletionProtection) {
		labels[protectedLabel] = "true"
	}
	return labels
}

func taintsOf(taints []model.Taint) []taint {
	out := []taint{}
	for _, t := range taints {
		out = append(out, taint{Key: t.Key, Value: t.Value, Effect: string(t.Effect)})
	}
	return out
}

func tagsOf(tags map[string]string) []tag {
	out := []tag{}
	for _, key := range slices.Sorted(maps.Keys(tags)) {
		out = append(out, tag{key, tags[key]})
	}
	return out
}

func conditionsOf(spec model.Spec) []string {
	conditions := append([]string{}, spec.Huawei.InitializedConditions...)
	if optional.Value(spec.CordonOnJoin) {
		conditions = append(conditions, cordonCondition)
	}
	return conditions
}
