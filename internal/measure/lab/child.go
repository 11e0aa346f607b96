package lab

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"time"

	"github.com/schedscope/schedscope/internal/measure/lab/mqttsink"
	"github.com/schedscope/schedscope/internal/sys/proc"
)

const (
	// jobVariable carries a child's job. Arguments would show a broker's password to every user.
	jobVariable = "SCHEDSCOPE_LAB_JOB"
	// childLimit is many times the longest run.
	childLimit = time.Minute
)

// job is what a copy of this program is started to do: one run of a variant, or to be the MQTT sink.
type job struct {
	Sink       bool
	Experiment string
	Variant    int
	Setup      setup
}

type answer struct {
	Reading         reading
	Skipped, Failed string
}

// IsChild reports whether the lab started this process.
func IsChild() bool { return os.Getenv(jobVariable) != "" }

// ServeChild does the job that this process was started for.
func ServeChild(stdin io.Reader, stdout io.Writer) error {
	var j job
	if err := json.Unmarshal([]byte(os.Getenv(jobVariable)), &j); err != nil {
		return fmt.Errorf("%s is for the lab's own use. Unset it", jobVariable)
	}
	if j.Sink {
		return mqttsink.Run(stdin, stdout)
	}
	chosen, err := choose([]string{j.Experiment})
	if err != nil {
		return err
	}
	variants := chosen[0].variants(j.Setup)
	if j.Variant < 0 || j.Variant >= len(variants) {
		return fmt.Errorf("%s has no variant %d", j.Experiment, j.Variant)
	}
	got, err := variants[j.Variant].run()
	reply := answer{Reading: got, Skipped: skipReason(err)}
	if err != nil {
		reply = answer{Skipped: reply.Skipped, Failed: err.Error()}
	}
	return json.NewEncoder(stdout).Encode(reply)
}

func (j job) command() (proc.Command, error) {
	self, errSelf := os.Executable()
	encoded, errJob := json.Marshal(j)
	return proc.Command{Path: self, Env: []string{jobVariable + "=" + string(encoded)}}, errors.Join(errSelf, errJob)
}

// runChild does without proc.Run, which wakes often to watch a child's memory and would disturb a latency.
func runChild(ctx context.Context, j job, v variant) (reading, error) {
	command, err := j.command()
	if err != nil {
		return reading{}, err
	}
	var stdout, stderr bytes.Buffer
	command.Stdout, command.Stderr, command.CPUs = &stdout, &stderr, v.cpus
	if v.procs > 0 {
		command.Env = append(command.Env, "GOMAXPROCS="+strconv.Itoa(v.procs))
	}
	child, err := proc.Start(command)
	if err != nil {
		return reading{}, fmt.Errorf("could not be started: %w", err)
	}
	select {
	case <-child.Done():
	case <-ctx.Done():
		child.Stop()
		return reading{}, context.Cause(ctx)
	case <-time.After(childLimit):
		child.Stop()
		return reading{}, fmt.Errorf("had not ended after %v. Try again when the machine is less busy", childLimit)
	}
	if state := child.Stop(); !state.Success() {
		return reading{}, crashError(state.String(), stderr.Bytes())
	}
	var reply answer
	switch err := json.Unmarshal(stdout.Bytes(), &reply); {
	case err != nil:
		return reading{}, fmt.Errorf("gave an answer that can't be read: %w", err)
	case reply.Skipped != "":
		return reading{}, skip(reply.Skipped)
	case reply.Failed != "":
		return reading{}, errors.New("failed: " + reply.Failed)
	}
	return reply.Reading, nil
}
