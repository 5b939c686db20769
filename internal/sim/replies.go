package sim

import (
	"reflect"

	"github.com/nodepools/provider-nodepool/internal/sim/cce"
	"github.com/nodepools/provider-nodepool/internal/sim/tke"
)

// ReplyTypes returns what each read of a cloud answers with, by the name that a driver reports it under.
func ReplyTypes(cloud Cloud) map[string]reflect.Type {
	if cloud == Tencent {
		return tke.ReplyTypes()
	}
	return cce.ReplyTypes()
}
