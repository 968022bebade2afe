// Package standalone runs a Spark master and its workers on loopback, and reads the resource usage of an application.
package standalone

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const loopback = "127.0.0.1"

// Cluster is a master and its workers. Each runs in its own process group, with its child processes.
type Cluster struct {
	directory, url string
	master         *exec.Cmd
	workers        []*exec.Cmd
}

// Start starts a master and workerCount workers with one core each, and returns once they have registered.
func Start(directory string, workerCount int) (*Cluster, error) {
	if os.Getenv("SPARK_HOME") == "" {
		return nil, errors.New("set SPARK_HOME to the directory of Apache Spark")
	}
	port, err := findFreePort()
	if err != nil {
		return nil, err
	}
	c := &Cluster{directory: directory, url: "spark://" + net.JoinHostPort(loopback, port)}
	c.master, err = c.startDaemon("master", "master.Master", "--port", port)
	if err == nil {
		err = c.waitForLogText("master", "New state: ALIVE")
	}
	for i := 0; i < workerCount && err == nil; i++ {
		var worker *exec.Cmd
		worker, err = c.startDaemon(formatWorkerName(i), "worker.Worker", "--cores", "1", "--memory", "2g", "--work-dir", filepath.Join(directory, formatWorkerName(i)), c.url)
		if err == nil {
			c.workers = append(c.workers, worker)
		}
	}
	for i := 0; i < workerCount && err == nil; i++ {
		err = c.waitForLogText(formatWorkerName(i), "Successfully registered with master")
	}
	if err != nil {
		c.Stop()
		return nil, err
	}
	return c, nil
}

// NewLocal returns a Cluster in local mode, where each application runs in its driver.
func NewLocal() *Cluster { return &Cluster{url: "local[2]"} }

func formatWorkerName(i int) string { return "worker" + strconv.Itoa(i) }

func findFreePort() (string, error) {
	listener, err := net.Listen("tcp", loopback+":0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

// GetEnvironment returns an environment that binds every port of a Spark process to loopback.
func GetEnvironment() []string { return append(os.Environ(), "SPARK_LOCAL_IP="+loopback) }

func (c *Cluster) startDaemon(name, class string, args ...string) (*exec.Cmd, error) {
	daemonDirectory := filepath.Join(c.directory, name)
	if err := os.MkdirAll(daemonDirectory, 0o700); err != nil {
		return nil, err
	}
	log, err := os.Create(daemonDirectory + ".log")
	if err != nil {
		return nil, err
	}
	defer log.Close()
	daemon := exec.Command(filepath.Join(os.Getenv("SPARK_HOME"), "bin", "spark-class"),
		append([]string{"org.apache.spark.deploy." + class, "--host", loopback, "--webui-port", "0"}, args...)...)
	daemon.Env = append(GetEnvironment(), "SPARK_LOCAL_DIRS="+daemonDirectory, "SPARK_DAEMON_MEMORY=256m",
		"SPARK_DAEMON_JAVA_OPTS=-Dspark.master.rest.enabled=false "+fastStartupJavaOptions)
	daemon.Stdout, daemon.Stderr, daemon.SysProcAttr = log, log, &syscall.SysProcAttr{Setpgid: true}
	return daemon, daemon.Start()
}

// fastStartupJavaOptions are for a JVM that exits before optimizing compilation would pay off.
const fastStartupJavaOptions = "-XX:TieredStopAtLevel=1 -XX:ReservedCodeCacheSize=256m -XX:+UseSerialGC"

func (c *Cluster) waitForLogText(name, text string) error {
	var log []byte
	for start := time.Now(); time.Since(start) < 5*time.Minute; time.Sleep(100 * time.Millisecond) {
		log, _ = os.ReadFile(filepath.Join(c.directory, name+".log"))
		if strings.Contains(string(log), text) {
			return nil
		}
	}
	return fmt.Errorf("Spark's %s did not start:\n%s", name, log)
}

// FormatSubmitOptions returns the options that submit an application to c, log its events to eventDirectory, and wait
// for an executor on each worker.
func (c *Cluster) FormatSubmitOptions(eventDirectory string, settings []string) []string {
	options := []string{"--master", c.url, "--executor-memory", "2g", "--driver-java-options", fastStartupJavaOptions}
	for _, setting := range append([]string{
		"driver.host=" + loopback, "ui.enabled=false", "executor.extraJavaOptions=" + fastStartupJavaOptions, "sql.shuffle.partitions=2", "locality.wait=0",
		"eventLog.enabled=true", "eventLog.compress=false", "eventLog.rolling.enabled=false", "eventLog.dir=" + eventDirectory, "sql.maxPlanStringLength=100",
		"cores.max=" + strconv.Itoa(max(1, len(c.workers))), "scheduler.minRegisteredResourcesRatio=1", "scheduler.maxRegisteredResourcesWaitingTime=5min",
		"shuffle.io.retryWait=1s", "log.level=WARN", "sql.ui.explainMode=simple",
	}, settings...) {
		options = append(options, "--conf", "spark."+setting)
	}
	return options
}

// KillWorker sends SIGKILL to a worker and its executor, and deletes their shuffle files.
func (c *Cluster) KillWorker(worker int) error {
	killProcessGroup(c.workers[worker])
	return os.RemoveAll(filepath.Join(c.directory, formatWorkerName(worker)))
}

// Stop kills the master and the workers.
func (c *Cluster) Stop() {
	for _, daemon := range append(c.workers, c.master) {
		killProcessGroup(daemon)
	}
}

func killProcessGroup(daemon *exec.Cmd) {
	if daemon != nil && daemon.Process != nil && daemon.ProcessState == nil {
		_ = syscall.Kill(-daemon.Process.Pid, syscall.SIGKILL) // The process may have exited already.
		_ = daemon.Wait()
	}
}

// ReadExecutorCPU returns the CPU time of all executors so far, including their child processes. It needs Linux.
func (c *Cluster) ReadExecutorCPU() (total time.Duration, err error) {
	const tick = 10 * time.Millisecond
	for i, worker := range c.workers {
		if worker.ProcessState != nil {
			continue
		}
		// A child's CPU time is added to its parent's only after the parent has reaped it.
		for start := time.Now(); c.isRunningExecutor(i) && time.Since(start) < time.Minute; {
			time.Sleep(100 * time.Millisecond)
		}
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", worker.Process.Pid))
		if err != nil {
			return 0, err
		}
		for _, field := range strings.Fields(string(stat))[15:17] { // cutime and cstime
			ticks, _ := strconv.Atoi(field)
			total += time.Duration(ticks) * tick
		}
	}
	return total, nil
}

func (c *Cluster) isRunningExecutor(worker int) bool {
	log, _ := os.ReadFile(filepath.Join(c.directory, formatWorkerName(worker)+".log"))
	return strings.Count(string(log), "Asked to launch executor") > strings.Count(string(log), "finished with state")
}
