package plane

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/discovery"
)

// Table returns what `kubectl get` shows of a resource in a namespace: the
// headings, then a row for each object.
func (c *Cluster) Table(ctx context.Context, resource schema.GroupVersionResource, namespace string) ([][]string, error) {
	api, err := discovery.NewDiscoveryClientForConfig(c.Config)
	if err != nil {
		return nil, err
	}
	body, err := api.RESTClient().Get().
		AbsPath("/apis", resource.Group, resource.Version, "namespaces", namespace, resource.Resource).
		SetHeader("Accept", "application/json;as=Table;g=meta.k8s.io;v=v1").DoRaw(ctx)
	if err != nil {
		return nil, fmt.Errorf("list %s: %w", resource.Resource, err)
	}
	var table metav1.Table
	if err := json.Unmarshal(body, &table); err != nil {
		return nil, fmt.Errorf("list %s: %w", resource.Resource, err)
	}
	rows := make([][]string, 1+len(table.Rows))
	for i, column := range table.ColumnDefinitions {
		if column.Priority > 0 {
			continue // only with -o wide
		}
		rows[0] = append(rows[0], strings.ToUpper(column.Name))
		for j, row := range table.Rows {
			cell := ""
			if row.Cells[i] != nil {
				cell = fmt.Sprint(row.Cells[i])
			}
			rows[1+j] = append(rows[1+j], cell)
		}
	}
	return rows, nil
}
