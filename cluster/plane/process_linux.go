package plane

import "syscall"

// dieWithParent covers the ends that we cannot catch: SIGKILL, a panic, and a
// test's timeout.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
