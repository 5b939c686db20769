package v1alpha1_test

import (
	"strings"
	"testing"

	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

func TestOnlyAVirtualPoolNeedsNoMachineOrSize(t *testing.T) {
	props := loadCRD(t, crds+"nodepool.crossplane.io_nodepools.yaml").Spec.Validation.OpenAPIV3Schema.Properties["spec"]
	structural, err := schema.NewStructural(&props)
	check(t, err)
	rules, a := cel.NewValidator(structural, false, celconfig.PerCallLimit), newAdmission(t)
	for fields, needed := range map[string]bool{``: true, `tencent: {}`: true, `tencent: {type: Native}`: true, `tencent: {type: Virtual}`: false} {
		for _, missing := range []string{"machine", "scaling"} {
			pool := a.specWith(t, fields)
			delete(pool, missing)
			faults, _ := rules.Validate(t.Context(), nil, structural, object{"managementPolicies": []any{"*"}, "forProvider": pool}, nil, celconfig.RuntimeCELCostBudget)
			_, inLibrary := a.judge(t, pool, pool)
			if (len(faults) > 0) != needed || strings.Contains(inLibrary, missing) != needed {
				t.Errorf("{%s} without %s: admission says %v, and the library %q", fields, missing, faults, inLibrary)
			}
		}
	}
}
