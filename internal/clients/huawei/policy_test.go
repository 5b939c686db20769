package huawei

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	// operationName matches a string such as "ListNodePools".
	operationName = regexp.MustCompile(`"((?:[A-Z][a-z]+){2,})"`)
	// otherNames look like operations, and are conditions, kinds and phases.
	otherNames = []string{
		"LockedByOrder", "NodeInitial", "NodePool", "DefaultPool", "QuotaInsufficient", "RemoveNodesTask",
		"RepairFailed", "ResourceInsufficient", "SoldOut", "UnexpectedError", "FusionCompute",
	}
	// fieldTag would bring in the names of members.
	fieldTag = regexp.MustCompile(`json:"[^"]*"`)
	quoted   = regexp.MustCompile("`([^`]+)`")
	readName = regexp.MustCompile(`^(Keystone|Nova)?(List|Show)`)
)

func captures(pattern *regexp.Regexp, text string) (found []string) {
	for _, match := range pattern.FindAllStringSubmatch(text, -1) {
		found = append(found, match[1])
	}
	return found
}

func sortedSet(items []string) []string { return slices.Compact(slices.Sorted(slices.Values(items))) }

func operationsInSource(t *testing.T) (names []string) {
	files, err := filepath.Glob("*.go")
	check(t, err)
	for _, file := range files {
		source, err := os.ReadFile(file)
		check(t, err)
		if !strings.HasSuffix(file, "_test.go") {
			names = append(names, captures(operationName, fieldTag.ReplaceAllString(string(source), ""))...)
		}
	}
	return slices.DeleteFunc(sortedSet(names), func(name string) bool { return slices.Contains(otherNames, name) })
}

func TestLeastPermissionsCoverEveryCall(t *testing.T) {
	page, err := os.ReadFile("../../../docs/huawei.md")
	check(t, err)
	_, section, _ := strings.Cut(string(page), "## Least permissions")

	var documented []string
	actions := map[string][]string{}
	for line := range strings.Lines(section) {
		if !strings.HasPrefix(line, "| `") {
			continue
		}
		cells := strings.Split(line, "|")
		calls, policy := captures(quoted, cells[1]), strings.TrimSpace(cells[3])
		documented, actions[policy] = append(documented, calls...), append(actions[policy], captures(quoted, cells[2])...)
		if (policy == "read" || policy == "global") && slices.ContainsFunc(calls, func(name string) bool { return !readName.MatchString(name) }) {
			t.Errorf("read-only keys could call %v", calls)
		}
	}
	equal(t, "the table's calls", sortedSet(documented), operationsInSource(t))

	policies := captures(regexp.MustCompile("(?s)```json(.*?)```"), section)
	if len(policies) != 3 {
		t.Fatalf("got %d policies, want read, write and global", len(policies))
	}
	for i, name := range []string{"read", "write", "global"} {
		var policy struct{ Statement []struct{ Action []string } }
		check(t, json.Unmarshal([]byte(policies[i]), &policy))
		equal(t, "the "+name+" policy", sortedSet(policy.Statement[0].Action), sortedSet(actions[name]))
	}
}
