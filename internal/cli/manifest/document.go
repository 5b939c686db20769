package manifest

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strconv"
	"strings"

	yamlv3 "go.yaml.in/yaml/v3"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	kjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"
)

// A Document is one Kubernetes object.
type Document struct {
	APIVersion, Kind, Name string
	// JSON is what kubectl would send to an API server.
	JSON []byte

	// start is where the text that root's lines count from begins.
	start Position
	// root is nil for the rare JSON that is not also YAML.
	root *yamlv3.Node
}

func (d *Document) String() string { return strings.TrimSpace(d.Kind + " " + d.Name) }

// Group returns the document's API group.
func (d *Document) Group() string {
	group, _, found := strings.Cut(d.APIVersion, "/")
	if !found {
		return ""
	}
	return group
}

// Parse returns the objects of a YAML or JSON file, with those of a List in
// its place, and the faults of the documents that it had to leave out.
func Parse(file File) ([]*Document, Faults) {
	var p parser
	if len(file.Text) > MaxBytes {
		p.fail(Position{file.Name, 1}, tooLarge(MaxBytes).Error())
	} else if !p.jsonStream(file) {
		p.yamlStream(file)
	}
	return p.documents, p.faults
}

type parser struct {
	documents []*Document
	faults    Faults
	// expanded is the size of the file so far, with aliases written out.
	expanded int
}

func (p *parser) fail(at Position, rule string) {
	p.faults = append(p.faults, Fault{Position: at, Rule: rule})
}

// jsonStream reads a file of JSON values, and reports whether it is one.
func (p *parser) jsonStream(file File) bool {
	if !utilyaml.IsJSONBuffer(file.Text) {
		return false
	}
	var documents []*Document
	decoder, line := json.NewDecoder(bytes.NewReader(file.Text)), 1
	for from := int64(0); len(bytes.TrimSpace(file.Text[from:])) > 0; from = decoder.InputOffset() {
		var value json.RawMessage
		if decoder.Decode(&value) != nil {
			return false
		}
		line += bytes.Count(file.Text[from:decoder.InputOffset()], []byte("\n"))
		start := Position{file.Name, line - bytes.Count(value, []byte("\n"))}
		documents = append(documents, &Document{JSON: value, start: start})
	}
	for _, d := range documents {
		d.root, _ = parseTree(d.JSON) // Without a tree, faults are placed at the first line.
		if d.root == nil || p.inspect(d) {
			p.add(d)
		}
	}
	return true
}

func (p *parser) yamlStream(file File) {
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(file.Text)))
	for start := (Position{file.Name, 1}); p.expanded <= maxExpanded; {
		text, err := reader.Read()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				p.fail(start, "a separator (---) below this line must stand alone")
			}
			return
		}
		p.yamlDocument(text, start)
		start.Line += bytes.Count(text, []byte("\n")) + 1
	}
}

// yamlDocument takes the values from Kubernetes' reader, so that they are the
// ones that a cluster would get. That reader keeps no lines; the tree does.
func (p *parser) yamlDocument(text []byte, start Position) {
	root, err := parseTree(text)
	if err != nil {
		p.syntaxError(start, err)
		return
	}
	d := &Document{start: start, root: root}
	if root == nil || root.Tag == "!!null" || !p.inspect(d) {
		return
	}
	if d.JSON, err = yaml.YAMLToJSON(text); err != nil {
		p.syntaxError(start, err)
		return
	}
	p.add(d)
}

var linePrefix = regexp.MustCompile(`^yaml: line (\d+): `)

// syntaxError moves the error's line from the document's count to the file's.
func (p *parser) syntaxError(at Position, err error) {
	message := err.Error()
	if match := linePrefix.FindStringSubmatch(message); match != nil {
		line, _ := strconv.Atoi(match[1]) // The pattern admits only digits.
		at.Line, message = at.Line+line-1, message[len(match[0]):]
	}
	p.fail(at, "not valid YAML: "+strings.TrimPrefix(message, "yaml: "))
}

// add takes an object, or the items of a list.
func (p *parser) add(d *Document) {
	var head struct {
		APIVersion string `json:"apiVersion"`
		Kind       string `json:"kind"`
		Metadata   struct {
			Name json.RawMessage `json:"name"`
		} `json:"metadata"`
		Items json.RawMessage `json:"items"`
	}
	if err := kjson.UnmarshalCaseSensitivePreserveInts(d.JSON, &head); err != nil || head.APIVersion == "" || head.Kind == "" {
		p.fail(d.Locate(""), "not a Kubernetes object: it needs apiVersion and kind, and metadata must be a mapping")
		return
	}
	d.APIVersion, d.Kind, d.Name = head.APIVersion, head.Kind, strings.Trim(string(head.Metadata.Name), `"`)
	// Like kubectl, go by the items and not by the kind, so that a misspelled List loses no pool.
	if d.Kind != "List" && (head.Items == nil || d.Name != "") {
		p.documents = append(p.documents, d)
		return
	}
	var items []json.RawMessage
	if json.Unmarshal(head.Items, &items) != nil {
		p.faults = append(p.faults, d.Fault("items", "must be a list"))
		return
	}
	_, list := member(d.root, "items")
	for i, value := range items {
		item := &Document{JSON: value, start: d.start}
		if list != nil && i < len(list.Content) {
			item.root = resolve(list.Content[i])
		}
		p.add(item)
	}
}
