// Package submit runs SQL on Apache Spark through spark-submit, so the cluster's settings and security apply.
package submit

import (
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

//go:embed driver.py
var driverScript []byte

// Session is one Spark application, whose driver runs on this machine.
type Session struct {
	// Local is a private directory on this machine, which Close removes.
	Local string

	ctx     context.Context
	socket  net.Conn
	replies *json.Decoder
	exited  chan struct{}
	// stagingDirectory has all intermediate data and the results, until Publish moves the results to outputDirectory.
	outputDirectory, stagingDirectory string
}

// Start runs spark-submit with options. Spark's output is appended to the file log, unless log is "".
func Start(ctx context.Context, options []string, log string) (_ *Session, err error) {
	local, err := os.MkdirTemp("", "probrel")
	if err != nil {
		return nil, err
	}
	s := &Session{Local: local, ctx: ctx}
	if err := s.launchDriver(options, cmp.Or(log, filepath.Join(local, "log"))); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Session) launchDriver(options []string, logPath string) error {
	script, address := filepath.Join(s.Local, "probrel_driver.py"), filepath.Join(s.Local, "socket")
	if err := os.WriteFile(script, driverScript, 0o600); err != nil {
		return err
	}
	log, err := os.OpenFile(logPath, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	listener, err := net.Listen("unix", address)
	if err != nil {
		return err
	}
	defer listener.Close()
	program := "spark-submit"
	if home := os.Getenv("SPARK_HOME"); home != "" {
		program = filepath.Join(home, "bin", program)
	}
	submit := exec.Command(program, slices.Concat([]string{"--name", "probrel"}, options, []string{"--deploy-mode", "client", script, address})...)
	submit.Stdout, submit.Stderr = log, log
	if err := submit.Start(); err != nil {
		return fmt.Errorf("%w; set SPARK_HOME to the directory of Apache Spark, or put spark-submit on the PATH", err)
	}
	s.exited = make(chan struct{})
	go func() {
		_ = submit.Wait() // The failed request gives a better error than the exit status.
		_ = listener.Close()
		close(s.exited)
	}()
	s.socket, err = listener.Accept()
	if err == nil {
		s.replies = json.NewDecoder(s.socket)
		context.AfterFunc(s.ctx, func() { _ = s.socket.Close() })
		_, err = s.pathExists(".") // waits for Spark to start
	}
	if err != nil {
		s.stopDriver()
		return fmt.Errorf("spark-submit failed:\n%s", readLogTail(logPath))
	}
	return nil
}

func (s *Session) stopDriver() {
	if s.socket != nil {
		_ = s.socket.Close()
	}
	if s.exited != nil {
		<-s.exited
	}
}

// Close stops the application, which removes the staging directory.
func (s *Session) Close() {
	s.stopDriver()
	_ = os.RemoveAll(s.Local)
}

// callDriver invokes the driver method request[0] with the remaining arguments, and decodes its return value into result
// unless that is nil.
func (s *Session) callDriver(result any, request ...any) error {
	reply := struct {
		Result any
		Error  *string
	}{Result: result}
	err := json.NewEncoder(s.socket).Encode(request)
	if err == nil {
		err = s.replies.Decode(&reply)
	}
	switch {
	case s.ctx.Err() != nil:
		return s.ctx.Err()
	case err != nil:
		return fmt.Errorf("Spark's driver ended early (%w); to see why, keep its log with --log FILE", err)
	case reply.Error != nil:
		return errors.New(extractErrorMessage(*reply.Error))
	}
	return nil
}

var (
	raisedErrorPattern = regexp.MustCompile(`(?s)\[USER_RAISED_EXCEPTION\] (.*?) SQLSTATE: P0001`)
	logNoisePattern    = regexp.MustCompile(`(?m)^(\s+(at |\.\.\. \d+ more)|\S+ \S+ INFO ).*\n?`)
)

// extractErrorMessage returns the text that a query passed to raise_error, or else the start of message.
func extractErrorMessage(message string) string {
	if found := raisedErrorPattern.FindStringSubmatch(message); found != nil {
		return found[1]
	}
	return fmt.Sprintf("Spark failed: %.1500s", strings.TrimSpace(logNoisePattern.ReplaceAllString(message, "")))
}

func readLogTail(logPath string) string {
	const maxLength = 1500
	log, _ := os.ReadFile(logPath) // A missing log gives an empty message.
	text := strings.TrimSpace(logNoisePattern.ReplaceAllString(string(log), ""))
	return text[max(0, len(text)-maxLength):]
}
