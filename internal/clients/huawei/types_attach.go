package huawei

// These are the parts of CCE's and ECS's schemas that attach and detach servers.

type batch[T any] struct {
	Kind       string `json:"kind"`
	APIVersion string `json:"apiVersion"`
	Nodes      []T    `json:"nodeList"`
}

func batchOf[T any](item T) batch[T] { return batch[T]{"List", "v3", []T{item}} }

type addNode struct {
	ServerID string        `json:"serverID"`
	Spec     reinstallSpec `json:"spec"`
}

type reinstallSpec struct {
	OS                    string         `json:"os"`
	Login                 login          `json:"login"`
	Name                  string         `json:"name,omitempty"`
	Hostname              hostnameConfig `json:"hostnameConfig,omitzero"`
	InitializedConditions []string       `json:"initializedConditions,omitempty"`
	Hardening             string         `json:"securityReinforcementType,omitempty"`
	Server                struct {
		Tags       []tag `json:"userTags"`
		RootVolume struct {
			ImageID string `json:"imageID,omitempty"`
			KeyID   string `json:"cmkID,omitempty"`
		} `json:"rootVolume,omitzero"`
	} `json:"serverConfig"`
	Volumes struct {
		Storage storage `json:"storage"`
	} `json:"volumeConfig"`
	Runtime struct {
		Runtime           containerRuntime `json:"runtime,omitzero"`
		ContainerBaseSize *int             `json:"containerBaseSize,omitempty"`
	} `json:"runtimeConfig,omitzero"`
	Kubernetes struct {
		Labels        map[string]string `json:"labels,omitempty"`
		Taints        []taint           `json:"taints,omitempty"`
		MaxPods       *int              `json:"maxPods,omitempty"`
		NICMultiqueue string            `json:"nicMultiqueue,omitempty"`
		NICThreshold  string            `json:"nicThreshold,omitempty"`
	} `json:"k8sOptions"`
	Lifecycle struct {
		PreInstall  string `json:"preInstall,omitempty"`
		PostInstall string `json:"postInstall,omitempty"`
	} `json:"lifecycle,omitzero"`
}

type addNodeReply struct {
	Job string `json:"jobid"`
}

type jobReply struct {
	Status struct {
		Phase  string `json:"phase"`
		Reason string `json:"reason"`
	} `json:"status"`
}

type migrateNode struct {
	NodeID string `json:"nodeID"`
}

type removeNodes struct {
	Kind       string `json:"kind"`
	APIVersion string `json:"apiVersion"`
	Spec       struct {
		Login login     `json:"login"`
		Nodes []nodeRef `json:"nodes"`
	} `json:"spec"`
}

type nodeRef struct {
	UID string `json:"uid"`
}

type tagAction struct {
	Action string      `json:"action"`
	Tags   []serverTag `json:"tags"`
}

type serverTag struct {
	Key   string `json:"key"`
	Value string `json:"value,omitempty"`
}

type serverList struct {
	Servers []server `json:"servers"`
}

// server is an ECS server.
type server struct {
	ID      string `json:"id"`
	Status  string `json:"status"`
	Created string `json:"created"`
	Zone    string `json:"OS-EXT-AZ:availability_zone"`
	// Tags are each key=value.
	Tags   []string `json:"tags"`
	Flavor struct {
		ID        string `json:"id"`
		CPU       int    `json:"vcpus,string"`
		MemoryMiB int    `json:"ram,string"`
	} `json:"flavor"`
	Metadata struct {
		VPC          string `json:"vpc_id"`
		ChargingMode string `json:"charging_mode"`
	} `json:"metadata"`
	Hints struct {
		Groups []string `json:"group"`
	} `json:"os:scheduler_hints"`
	// NICs is missing in some regions.
	NICs []struct {
		Subnet string `json:"subnet_id"`
	} `json:"network_interfaces"`
}
