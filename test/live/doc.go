// Package live runs the conformance suite on a real cloud account. It creates
// billed servers: one pool at a time, of up to three nodes, which it deletes
// again. Use a cluster that holds nothing of value. After an interrupted run,
// delete the pools whose names start with "conformance-".
//
// Set the variables of either cloud or both, and run `make test-live`. Each has
// the prefix NODEPOOL_TENCENT_ or NODEPOOL_HUAWEI_, and lists are separated by
// commas. No other variable or file is searched for credentials.
//
//	ACCESS_KEY_ID, SECRET_ACCESS_KEY    the keys
//	REGION, CLUSTER_ID                  an existing cluster; on CCE it needs the autoscaler add-on
//	SUBNET_IDS, SECURITY_GROUP_IDS      lists
//	KEY_PAIR                            its id on Tencent, its name on Huawei
//	INSTANCE_TYPE, OTHER_INSTANCE_TYPE  two types that are on sale there
//	OS, OTHER_OS                        two systems that the cluster accepts
//
// These are optional:
//
//	SECURITY_TOKEN  goes with temporary keys
//	ZONES           a list that places CCE pools
//	PROJECT_ID      Huawei's project; looked up if unset
//	SITE            China, International or Private
//	ENDPOINT        one URL for every service
//
// To rehearse on the simulator, start `bin/cloudsim` and set:
//
//	export NODEPOOL_TENCENT_ENDPOINT=http://127.0.0.1:8443
//	export NODEPOOL_TENCENT_ACCESS_KEY_ID=demo NODEPOOL_TENCENT_SECRET_ACCESS_KEY=demo-secret
//	export NODEPOOL_TENCENT_REGION=ap-guangzhou NODEPOOL_TENCENT_CLUSTER_ID=cls-00000001
//	export NODEPOOL_TENCENT_SUBNET_IDS=subnet-00000001 NODEPOOL_TENCENT_SECURITY_GROUP_IDS=sg-00000001
//	export NODEPOOL_TENCENT_KEY_PAIR=skey-00000001
//	export NODEPOOL_TENCENT_INSTANCE_TYPE=S5.MEDIUM4 NODEPOOL_TENCENT_OTHER_INSTANCE_TYPE=S5.LARGE8
//	export NODEPOOL_TENCENT_OS=tlinux3.1x86_64 NODEPOOL_TENCENT_OTHER_OS=ubuntu22.04x86_64
package live
