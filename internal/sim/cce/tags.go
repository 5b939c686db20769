package cce

import (
	"encoding/json"
	"path"
	"regexp"
	"strings"

	"github.com/nodepools/provider-nodepool/internal/sim/world"
)

const (
	createTags = "BatchCreateServerTags"
	deleteTags = "BatchDeleteServerTags"

	// maxServerTags is the lower of the two limits that ECS documents.
	maxServerTags = 10
)

var (
	serverTagKey   = regexp.MustCompile(`^[\w\x{4E00}-\x{9FFF}-]{1,36}$`)
	serverTagValue = regexp.MustCompile(`^[\w\x{4E00}-\x{9FFF}.-]{0,43}$`)
)

type serverTagsRequest struct {
	Action string `json:"action"`
	Tags   []struct {
		Key   string  `json:"key"`
		Value *string `json:"value"`
	} `json:"tags"`
}

func asksToDelete(payload []byte) bool {
	var in serverTagsRequest
	return json.Unmarshal(payload, &in) == nil && in.Action == "delete"
}

// changeServerTags replaces the value of a key that the server has already.
func (c call) changeServerTags(in serverTagsRequest) (noBody, error) {
	id := path.Base(strings.TrimSuffix(c.request.URL.Path, "/tags/action"))
	s := c.server(id)
	if s == nil {
		return noBody{}, noServer(id)
	}
	tags := s.Copy().Tags
	faults := []error{world.OneOf("action", in.Action, "create", "delete"), world.Require(len(in.Tags) > 0, "tags is required")}
	for _, t := range in.Tags {
		value := world.Value(t.Value)
		faults = append(faults,
			world.Require(serverTagKey.MatchString(t.Key), "the key %q is invalid", t.Key),
			world.Require(serverTagValue.MatchString(value) && (t.Value != nil || in.Action == "delete"), "the value of %q is invalid", t.Key))
		if tags[t.Key] = value; in.Action == "delete" {
			delete(tags, t.Key)
		}
	}
	faults = append(faults, world.Require(in.Action == "delete" || len(tags) <= maxServerTags, "a server has at most %d tags", maxServerTags))
	if err := world.First(faults...); err != nil {
		return noBody{}, &world.Error{Status: 400, Code: "Ecs.0005", Message: err.Error()}
	}
	c.SetServerTags(s, tags)
	return noBody{}, nil
}

type showServerTagsResponse struct {
	Tags []userTag `json:"tags"`
}

func (c call) showServerTags() (showServerTagsResponse, error) {
	id := path.Base(path.Dir(c.request.URL.Path))
	s := c.server(id)
	if s == nil {
		return showServerTagsResponse{}, noServer(id)
	}
	return showServerTagsResponse{wireTags(s.Tags)}, nil
}
