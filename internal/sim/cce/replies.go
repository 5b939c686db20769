package cce

import (
	"net/http"
	"reflect"
)

// lookups have replies that hold less than the vendor's.
var lookups = map[string]bool{"ShowSubnet": true, "ShowSecurityGroup": true, "NovaShowKeypair": true, "ShowServerTags": true}

// ReplyTypes returns what each read answers with, by its name.
func ReplyTypes() map[string]reflect.Type {
	types := map[string]reflect.Type{}
	for _, rt := range routes {
		if rt.method == http.MethodGet && !lookups[rt.name] {
			types[rt.name] = rt.run.reply
		}
	}
	return types
}
