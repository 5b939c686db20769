package tencent

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/nodepools/provider-nodepool/pkg/nodepool/driver"
)

func (d adapter) CheckCredentials(ctx context.Context) error {
	_, err := d.Identity(ctx)
	return err
}

// countReply is any listing, of which only the length matters.
type countReply struct {
	outcome
	TotalCount *int
}

func (r countReply) whole() bool { return r.TotalCount != nil }

var lookups = map[driver.ReferenceKind]struct {
	action action
	member string
}{
	driver.Subnet:        {vpc.action("DescribeSubnets"), "SubnetIds"},
	driver.SecurityGroup: {vpc.action("DescribeSecurityGroups"), "SecurityGroupIds"},
	driver.KeyPair:       {cvm.action("DescribeKeyPairs"), "KeyIds"},
	driver.Image:         {cvm.action("DescribeImages"), "ImageIds"},
}

// Exists takes a refusal of the id for its absence: some listings refuse an id that they lack, and others leave it out.
func (d adapter) Exists(ctx context.Context, kind driver.ReferenceKind, id string) (bool, error) {
	if kind == driver.OS {
		return d.hasOS(ctx, id)
	}
	var reply countReply
	err := d.call(ctx, lookups[kind].action, map[string][]string{lookups[kind].member: {id}}, &reply)
	if failure, ok := errors.AsType[*driver.CloudError](err); ok && (strings.Contains(failure.Code, "NotFound") || strings.Contains(failure.Code, "Malformed")) {
		return false, nil
	}
	return err == nil && *reply.TotalCount > 0, err
}

func (d adapter) hasOS(ctx context.Context, name string) (bool, error) {
	images, err := d.images(ctx)
	return slices.ContainsFunc(images, func(image osImage) bool { return image.OsName == name }), err
}
