// Command repliesgen writes the members of the simulator's replies to a file, so that the CLI need not link the simulator.
package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"log"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/clouds"
	"github.com/nodepools/provider-nodepool/internal/sim"
)

type member struct {
	Always bool              `json:"always,omitempty"`
	Of     map[string]member `json:"of,omitempty"`
}

func shapeOf(t reflect.Type) map[string]member {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct {
		return nil
	}
	shape := map[string]member{}
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if field.IsExported() && !field.Anonymous && name != "-" {
			shape[strings.ToLower(cmp.Or(name, field.Name))] = member{!strings.Contains(options, "omit"), shapeOf(field.Type)}
		}
	}
	return shape
}

func main() {
	var blocks []string
	for _, cloud := range clouds.All {
		// One operation a line keeps the file's diffs readable.
		var lines []string
		types := sim.ReplyTypes(sim.Cloud(strings.ToLower(string(cloud.Name))))
		for _, operation := range slices.Sorted(maps.Keys(types)) {
			shape, _ := json.Marshal(shapeOf(types[operation])) // A shape always encodes.
			lines = append(lines, fmt.Sprintf("%q: %s", operation, shape))
		}
		blocks = append(blocks, fmt.Sprintf("%q: {\n%s\n}", cloud.Name, strings.Join(lines, ",\n")))
	}
	if err := os.WriteFile(os.Args[1], []byte("{"+strings.Join(blocks, ",\n")+"}\n"), 0o600); err != nil {
		log.Fatal(err)
	}
}
