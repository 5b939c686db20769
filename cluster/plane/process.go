package plane

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"syscall"
)

const tailLines = 20

// A Command says how to run a program.
type Command struct {
	// Name is unique in its cluster, and names the log file.
	Name string
	Path string
	Args []string
	// Env is the whole environment, apart from HOME. Nothing is inherited, so
	// that no program finds the user's kubeconfig, cloud keys or proxy.
	Env []string
}

// A Process is a program that can be killed and started again. It ends with
// its cluster.
type Process struct {
	// LogFile holds the output of all its runs.
	LogFile string

	command Command
	home    string

	mu      sync.Mutex
	current *run
	retired bool
}

// A run is one life of a Process.
type run struct {
	process *os.Process
	done    chan struct{}
	err     error // valid once done is closed
	// expected tells an exit that was asked or waited for from a crash.
	expected bool
}

func (r *run) ended() bool {
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}

// Start runs the program again after it has ended.
func (p *Process) Start() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.retired {
		return fmt.Errorf("start %s: %w", p.command.Name, errStopped)
	}
	if p.current != nil && !p.current.ended() {
		return fmt.Errorf("start %s: it is already running", p.command.Name)
	}
	log, err := os.OpenFile(p.LogFile, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	cmd := exec.Command(p.command.Path, p.command.Args...)
	cmd.Env = append([]string{"HOME=" + p.home}, p.command.Env...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = dieWithParent()
	r, err := launch(cmd)
	if err != nil {
		return errors.Join(fmt.Errorf("start %s: %w", p.command.Name, err), log.Close())
	}
	p.current = r
	return log.Close()
}

func launch(cmd *exec.Cmd) (*run, error) {
	r := &run{done: make(chan struct{})}
	started := make(chan error)
	go func() {
		// Linux sends the parent-death signal when the starting thread ends,
		// so hold that thread for as long as the child lives.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		r.process = cmd.Process
		started <- err
		if err == nil {
			r.err = cmd.Wait()
			close(r.done)
		}
	}()
	return r, <-started
}

// PID returns the process id of the latest run.
func (p *Process) PID() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.current.process.Pid
}

// Kill ends the program as a crash would, with SIGKILL, and waits for it.
func (p *Process) Kill() {
	r := p.expectExit()
	_ = r.process.Kill() // our own child can only refuse by having ended
	<-r.done
}

// Restart kills the program and starts it again.
func (p *Process) Restart() error {
	p.Kill()
	return p.Start()
}

// Terminate sends SIGTERM, as a kubelet would, and returns what Wait does.
func (p *Process) Terminate(ctx context.Context) error {
	if err := p.expectExit().process.Signal(syscall.SIGTERM); err != nil {
		return fmt.Errorf("terminate %s: %w", p.command.Name, err)
	}
	return p.Wait(ctx)
}

// Wait waits for the program to end. Unless it exits with 0, the error holds
// the end of its log.
func (p *Process) Wait(ctx context.Context) error {
	r := p.expectExit()
	select {
	case <-ctx.Done():
		return fmt.Errorf("wait for %s to end: %w\n%s", p.command.Name, ctx.Err(), p.Tail())
	case <-r.done:
	}
	if r.err != nil {
		return fmt.Errorf("%s: %w\n%s", p.command.Name, r.err, p.Tail())
	}
	return nil
}

// Tail returns the end of the log, under a heading that names the file.
func (p *Process) Tail() string {
	log, err := os.ReadFile(p.LogFile)
	if err != nil {
		return err.Error()
	}
	lines := strings.Split(strings.TrimSpace(string(log)), "\n")
	lines = lines[max(0, len(lines)-tailLines):]
	return fmt.Sprintf("--- end of %s\n%s", p.LogFile, strings.Join(lines, "\n"))
}

func (p *Process) expectExit() *run {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.current.expected = true
	return p.current
}

// crash reports an exit that nobody asked or waited for.
func (p *Process) crash() error {
	p.mu.Lock()
	defer p.mu.Unlock()
	r := p.current
	if r.expected || !r.ended() {
		return nil
	}
	how := "exit status 0"
	if r.err != nil {
		how = r.err.Error()
	}
	return fmt.Errorf("%s ended unexpectedly (%s)\n%s", p.command.Name, how, p.Tail())
}

// retire kills the program for good.
func (p *Process) retire() {
	p.mu.Lock()
	p.retired = true
	p.mu.Unlock()
	p.Kill()
}
