package huawei

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"

	bssmodel "github.com/huaweicloud/huaweicloud-sdk-go-v3/services/bss/v2/model"
	ccemodel "github.com/huaweicloud/huaweicloud-sdk-go-v3/services/cce/v3/model"
	ecsmodel "github.com/huaweicloud/huaweicloud-sdk-go-v3/services/ecs/v2/model"
	iammodel "github.com/huaweicloud/huaweicloud-sdk-go-v3/services/iam/v3/model"
)

// The adapter and the simulator could share a mistake. Huawei's own models cannot.
func TestWireTypesMatchTheSDK(t *testing.T) {
	var got []string
	for _, pair := range [][2]any{
		{nodePool{}, ccemodel.NodePoolResp{}},
		{nodePool{}, ccemodel.NodePool{}},
		{poolUpdate{}, ccemodel.NodePoolUpdate{}},
		{scaleRequest{}, ccemodel.ScaleNodePoolRequestBody{}},
		{list[node]{}, ccemodel.ListNodesResponse{}},
		{clusterSpec{}, ccemodel.ClusterSpec{}},
		{certLife{}, ccemodel.ClusterCertDuration{}},
		{configurationBody{}, ccemodel.UpdateClusterConfigurationsBody{}},
		{configurationBody{}, ccemodel.ShowNodePoolConfigurationsResponse{}},
		{option{}, ccemodel.PackageOptions{}},
		{addon{}, ccemodel.AddonInstance{}},
		{addon{}.Spec, ccemodel.InstanceRequestSpec{}},
		{addonTemplate{}, ccemodel.AddonTemplate{}},
		{batch[addNode]{}, ccemodel.AddNodeList{}},
		{addNodeReply{}, ccemodel.AddNodeResponse{}},
		{jobReply{}, ccemodel.ShowJobResponse{}},
		{batch[migrateNode]{}, ccemodel.MigrateNodesToNodePoolList{}},
		{removeNodes{}, ccemodel.RemoveNodesTask{}},
		{flavorList{}, ecsmodel.ListFlavorsResponse{}},
		{serverList{}, ecsmodel.ListServersDetailsResponse{}},
		{tagAction{}, ecsmodel.BatchCreateServerTagsRequestBody{}},
		{tagAction{}, ecsmodel.BatchDeleteServerTagsRequestBody{}},
		{project{}, iammodel.ProjectResult{}},
		{agency{}, iammodel.IdentityAssumerole{}},
		{token{}, iammodel.IdentityToken{}},
		{priceRequest{}, bssmodel.RateOnDemandReq{}},
		{priceReply{}, bssmodel.ListOnDemandResourceRatingsResponse{}},
	} {
		theirs := reflect.TypeOf(pair[1])
		got = append(got, mismatches(theirs.Name(), reflect.TypeOf(pair[0]), theirs)...)
	}
	// Older builds nest the public address. That member is only read.
	got = slices.DeleteFunc(got, func(m string) bool { return strings.HasSuffix(m, ".nodeTemplate.publicIP.eip: unknown") })
	equal(t, "mismatches", got, nil)
}

func TestMismatchesFindsNamesAndTypes(t *testing.T) {
	type wrong struct {
		Size string `json:"size"`
		Type string `json:"volumeType"`
		IOPS *int   `json:"iops"`
	}
	got := mismatches("disks", reflect.TypeFor[[]wrong](), reflect.TypeFor[*[]ccemodel.Volume]())
	equal(t, "mismatches", slices.Sorted(slices.Values(got)), []string{"disks.size: string for number", "disks.volumeType: unknown"})
}

// A member that a newer SDK adds must get a field, be named as unmodelled, or be listed here.
func TestEveryPoolSettingOfTheSDKIsRead(t *testing.T) {
	for _, tc := range []struct {
		ours, theirs any
		notSettings  string
	}{
		{poolSpec{}, ccemodel.NodePoolSpec{}, ""},
		{autoscaling{}, ccemodel.NodePoolNodeAutoscaling{}, ""},
		{scaleGroupSpec{}, ccemodel.ExtensionScaleGroupSpec{}, ""},
		{containerRuntime{}, ccemodel.Runtime{}, ""},
		{volume{}, ccemodel.Volume{}, ""},
		// These are for single nodes.
		{template{}, ccemodel.NodeTemplate{}, "count dedicatedHostId ecsGroupId"},
		// CCE derives these from other members, or never shows them.
		{extendParam{}, ccemodel.NodeExtendParam{}, "chargingMode ecs:performancetype init-node-password orderID productID publicKey"},
	} {
		ours, theirs := membersOf(reflect.TypeOf(tc.ours)), membersOf(reflect.TypeOf(tc.theirs))
		maps.DeleteFunc(theirs, func(name string, _ reflect.StructField) bool { return ours[name].Type != nil })
		equal(t, reflect.TypeOf(tc.theirs).Name(), strings.Join(slices.Sorted(maps.Keys(theirs)), " "), tc.notSettings)
	}
}

// mismatches names each of our members that theirs lacks, spells otherwise, or gives another JSON type.
func mismatches(path string, ours, theirs reflect.Type) (found []string) {
	kind, want := jsonKind(ours), jsonKind(theirs)
	switch {
	case kind == "any" || want == "any":
		return nil
	case kind != want:
		return []string{path + ": " + kind + " for " + want}
	}
	ours, theirs = pointee(ours), pointee(theirs)
	switch {
	case kind == "list" || ours.Kind() == reflect.Map && theirs.Kind() == reflect.Map:
		return mismatches(path, ours.Elem(), theirs.Elem())
	case ours.Kind() != reflect.Struct || theirs.Kind() != reflect.Struct:
		return nil // A scalar, or an object whose keys the SDK leaves open.
	}
	known := membersOf(theirs)
	for name, field := range membersOf(ours) {
		if strings.HasSuffix(field.Tag.Get("json"), ",string") {
			field.Type = reflect.TypeFor[string]()
		}
		if twin, ok := known[name]; ok {
			found = append(found, mismatches(path+"."+name, field.Type, twin.Type)...)
		} else {
			found = append(found, path+"."+name+": unknown")
		}
	}
	return found
}

func membersOf(t reflect.Type) map[string]reflect.StructField {
	members := map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(t) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			members[name] = field
		}
	}
	return members
}

func pointee(t reflect.Type) reflect.Type {
	if t.Kind() == reflect.Pointer {
		return t.Elem()
	}
	return t
}

func jsonKind(t reflect.Type) string {
	switch t = pointee(t); {
	case t == reflect.TypeFor[json.RawMessage](), t.Kind() == reflect.Interface:
		return "any"
	case t == reflect.TypeFor[json.Number](), t.Name() == "Decimal", t.Kind() >= reflect.Int && t.Kind() <= reflect.Float64:
		return "number"
	case t.Kind() == reflect.Slice:
		return "list"
	case t.Kind() == reflect.Struct && t.NumField() == 1 && t.Field(0).Name == "value":
		return jsonKind(t.Field(0).Type) // This is how the SDK declares an enum.
	case t.Kind() == reflect.Struct, t.Kind() == reflect.Map:
		return "object"
	}
	return t.Kind().String()
}
