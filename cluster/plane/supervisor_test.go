package plane

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

var sleeper = Command{Name: "sleeper", Path: "sleep", Args: []string{"600"}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func supervise(t *testing.T, dir string, c Command) (*Supervisor, *Process) {
	t.Helper()
	s, err := newSupervisor(dir)
	must(t, err)
	t.Cleanup(s.Stop)
	p, err := s.Run(c)
	must(t, err)
	return s, p
}

func alive(pid int) bool { return syscall.Kill(pid, 0) == nil }

func TestRestartThenStop(t *testing.T) {
	s, p := supervise(t, t.TempDir(), sleeper)
	first := p.PID()
	must(t, p.Restart())
	if alive(first) || !alive(p.PID()) {
		t.Errorf("after Restart: old alive %t, new alive %t; want only the new one", alive(first), alive(p.PID()))
	}
	if err := s.Err(); err != nil {
		t.Errorf("a kill that was asked for counts as a crash: %v", err)
	}
	s.Stop()
	if alive(p.PID()) {
		t.Error("the process outlived Stop")
	}
	if err := p.Start(); !errors.Is(err, errStopped) {
		t.Errorf("Start() after Stop = %v, want %v", err, errStopped)
	}
}

func TestCrashEndsAwaitWithTheLog(t *testing.T) {
	t.Setenv("AMBIENT", "leaked")
	s, _ := supervise(t, t.TempDir(), Command{Name: "crasher", Path: "sh", Args: []string{"-c", `echo "last words [$AMBIENT]"; exit 3`}})
	err := s.Await(t.Context(), "nothing", func(context.Context) error { return errors.New("not yet") })
	for _, want := range []string{"crasher ended unexpectedly", "exit status 3", "last words []"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Await() = %v, want it to contain %q", err, want)
		}
	}
}

// The test runs itself as the program that is signalled. Its grandchild holds
// a pipe, which therefore closes exactly when both have ended.
func TestNothingOutlivesItsProgram(t *testing.T) {
	if dir := os.Getenv("SUPERVISE_IN"); dir != "" {
		supervise(t, dir, sleeper)
		fmt.Println("running")
		time.Sleep(time.Minute)
		return
	}
	// SIGINT takes the same path, but a background job inherits it as ignored.
	signals := []syscall.Signal{syscall.SIGTERM}
	if runtime.GOOS == "linux" {
		signals = append(signals, syscall.SIGKILL)
	}
	for _, sig := range signals {
		t.Run(sig.String(), func(t *testing.T) {
			r, w, err := os.Pipe()
			must(t, err)
			defer r.Close()
			program := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^TestNothingOutlivesItsProgram$")
			program.Env = append(os.Environ(), "SUPERVISE_IN="+t.TempDir())
			program.Stdout, program.ExtraFiles = w, []*os.File{w}
			must(t, program.Start())
			must(t, w.Close())
			must(t, r.SetDeadline(time.Now().Add(30*time.Second)))
			_, err = bufio.NewReader(r).ReadString('\n')
			must(t, err)

			must(t, program.Process.Signal(sig))
			if _, err := io.ReadAll(r); err != nil {
				t.Fatalf("a process is left: %v", err)
			}
			if err := program.Wait(); err == nil || !strings.Contains(err.Error(), sig.String()) {
				t.Errorf("the program ended with %v, want signal %q", err, sig)
			}
		})
	}
}
