package manifest

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	yaml "go.yaml.in/yaml/v3"
)

// maxExpanded limits a file's size with its aliases written out.
const maxExpanded = 2 * MaxBytes

// parseTree returns nil for text that holds only comments.
func parseTree(text []byte) (*yaml.Node, error) {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	var first, second yaml.Node
	if err := decoder.Decode(&first); errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	// Kubernetes' reader would drop the rest without a word.
	if err := decoder.Decode(&second); err == nil {
		return nil, fmt.Errorf("yaml: line %d: another document begins without a --- line of its own", second.Line)
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	return first.Content[0], nil
}

// inspect reports whether the tree is free of what Kubernetes' reader would
// silently misread or could not afford to expand.
func (p *parser) inspect(d *Document) bool {
	before := len(p.faults)
	sizes, endless := map[*yaml.Node]int{}, false
	var walk func(n *yaml.Node) int
	walk = func(n *yaml.Node) int {
		if n.Kind == yaml.AliasNode {
			size, complete := sizes[n.Alias]
			if !complete {
				endless = true
				p.fail(d.at(n), "an anchor contains an alias of itself")
			}
			return size
		}
		size := len(n.Value) + 1
		for _, child := range n.Content {
			size = min(size+walk(child), maxExpanded+1)
		}
		if n.Kind == yaml.MappingNode && size <= maxExpanded && !endless {
			p.checkKeys(d, n)
		}
		if n.Anchor != "" {
			sizes[n] = size
		}
		return size
	}
	if p.expanded += walk(d.root); p.expanded > maxExpanded {
		p.fail(d.Locate(""), "with its aliases written out, "+tooLarge(maxExpanded).Error())
	}
	return len(p.faults) == before
}

func (p *parser) checkKeys(d *Document, mapping *yaml.Node) {
	seen := map[string]*yaml.Node{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key := pair[0]
		if key.Tag == "!!merge" {
			// The YAML standard lets the written key win, and Kubernetes the later one.
			for _, merged := range mergedEntries(pair[1]) {
				if written := seen[merged.key.Value]; written != nil {
					p.faults = append(p.faults, Fault{Position: d.at(written), Field: written.Value, Rule: "would be overridden by the merge (<<) below it; put the merge first"})
				}
			}
		}
		if first := seen[key.Value]; first != nil {
			p.faults = append(p.faults, Fault{Position: d.at(key), Field: key.Value, Rule: fmt.Sprintf("is repeated; it is first set on line %d", d.at(first).Line)})
		}
		seen[key.Value] = key
	}
}

func (d *Document) at(n *yaml.Node) Position {
	return Position{d.start.File, d.start.Line + n.Line - 1}
}

func resolve(n *yaml.Node) *yaml.Node {
	if n != nil && n.Kind == yaml.AliasNode {
		return n.Alias
	}
	return n
}

type entry struct{ key, value *yaml.Node }

// entries lists a mapping's own entries and then the merged ones that they do not override.
func entries(mapping *yaml.Node) []entry {
	var own, merged []entry
	for pair := range slices.Chunk(mapping.Content, 2) {
		if pair[0].Tag == "!!merge" {
			merged = mergedEntries(pair[1])
		} else {
			own = append(own, entry{resolve(pair[0]), resolve(pair[1])})
		}
	}
	if merged == nil {
		return own
	}
	seen := map[string]bool{}
	return slices.DeleteFunc(append(own, merged...), func(e entry) bool {
		overridden := seen[e.key.Value]
		seen[e.key.Value] = true
		return overridden
	})
}

func mergedEntries(source *yaml.Node) []entry {
	if source = resolve(source); source.Kind == yaml.MappingNode {
		return entries(source)
	}
	var merged []entry
	for _, item := range source.Content {
		merged = append(merged, mergedEntries(item)...)
	}
	return merged
}

// member returns the key or list item that a name or index leads to, and its value.
func member(n *yaml.Node, name string) (place, value *yaml.Node) {
	switch {
	case n == nil:
	case n.Kind == yaml.MappingNode:
		for _, e := range entries(n) {
			if e.key.Value == name {
				return e.key, e.value
			}
		}
	case n.Kind == yaml.SequenceNode:
		if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(n.Content) {
			return n.Content[i], resolve(n.Content[i])
		}
	}
	return nil, nil
}

// Locate returns the line of a field such as spec.taints[0].key or
// labels[example.org/team], or of as much of that path as the document has.
func (d *Document) Locate(field string) Position {
	if d.root == nil {
		return d.start
	}
	nearest := d.root
	for n := d.root; field != ""; {
		var name string
		if rest, bracketed := strings.CutPrefix(field, "["); bracketed {
			name, field, _ = strings.Cut(rest, "]")
		} else {
			end := strings.IndexAny(field+".", ".[")
			name, field = field[:end], field[end:]
		}
		field = strings.TrimPrefix(field, ".")
		place, value := member(n, name)
		if place == nil {
			break
		}
		nearest, n = place, value
	}
	return d.at(nearest)
}
