//go:build unix

// Package brokertest runs real brokers on loopback, for tests and benchmarks.
package brokertest

import (
	"cmp"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// ErrMissing is returned where a broker is not installed.
var ErrMissing = errors.New("not installed")

// Password is that of Redis and RabbitMQ, and Limit each broker's limit on a message.
const (
	Password = "hunter2"
	Limit    = 1 << 20
)

// Env is what a client of the SQS emulator needs in its environment.
var Env = []string{"AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test", "AWS_REGION=us-east-1", "AWS_EC2_METADATA_DISABLED=true"}

// Server is a running broker.
type Server struct {
	kind, dir string
	ports     [3]int
	commands  [][]string
	env       []string
	running   []*exec.Cmd
}

// New prepares "redis", "rabbitmq" or "sqs" with its files in dir. Up starts it.
//
// "redis5" is Redis without the commands that later versions added for clients and streams.
// "rabbitmq4" is the RabbitMQ that is installed under $RABBITMQ4_PREFIX. Besides guest,
// it has the users "no-configure" and "read-only", which lack some rights.
func New(kind, dir string) (*Server, error) {
	s := &Server{kind: kind, dir: dir, env: []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "LANG=C.UTF-8"}}
	for i := range s.ports {
		l, err := listenBelowEphemeralPorts()
		if err != nil {
			return nil, err
		}
		defer l.Close()
		s.ports[i] = l.Addr().(*net.TCPAddr).Port
	}
	return s, s.configure()
}

// listenBelowEphemeralPorts finds a free port that the system never assigns by
// itself, so that a parallel test cannot take it while the broker is down.
func listenBelowEphemeralPorts() (l net.Listener, err error) {
	for range 100 {
		if l, err = net.Listen("tcp", fmt.Sprint("127.0.0.1:", 10_000+rand.IntN(20_000))); err == nil {
			break
		}
	}
	return l, err
}

func (s *Server) configure() error {
	port := fmt.Sprint(s.ports[0])
	switch s.kind {
	case "redis", "redis5":
		s.commands = [][]string{{"redis-server", "--bind", "127.0.0.1", "--port", port, "--requirepass", Password,
			"--save", "",
			"--appendonly", "yes", "--appendfsync", "always", "--auto-aof-rewrite-percentage", "0",
			"--proto-max-bulk-len", fmt.Sprint(Limit)}}
		if s.kind == "redis5" {
			for _, command := range []string{"HELLO", "XAUTOCLAIM"} {
				s.commands[0] = append(s.commands[0], "--rename-command", command, "")
			}
		}
	case "sqs":
		s.commands = [][]string{{"moto_server", "-H", "127.0.0.1", "-p", port}}
	default:
		s.commands = [][]string{
			{"epmd", "-address", "127.0.0.1", "-port", fmt.Sprint(s.ports[1])},
			{"/usr/lib/rabbitmq/bin/rabbitmq-server"},
		}
		s.env = append(s.env, fmt.Sprint("ERL_EPMD_PORT=", s.ports[1]), "ERL_EPMD_ADDRESS=127.0.0.1",
			fmt.Sprint("RABBITMQ_DIST_PORT=", s.ports[2]),
			"RABBITMQ_NODENAME=test@localhost",
			"RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS=-kernel inet_dist_use_interface {127,0,0,1} +sbwt none +sbwtdcpu none +sbwtdio none")
		for name, file := range map[string]string{
			"MNESIA_BASE": "data", "LOG_BASE": "log", "ENABLED_PLUGINS_FILE": "plugins",
			"CONFIG_FILE": "rabbitmq.conf", "CONF_ENV_FILE": "none",
		} {
			s.env = append(s.env, "RABBITMQ_"+name+"="+filepath.Join(s.dir, file))
		}
		config := fmt.Sprintf("listeners.tcp.1 = 127.0.0.1:%s\ndefault_pass = %s\nmax_message_size = %d\n", port, Password, Limit)
		if s.kind == "rabbitmq4" {
			config += "load_definitions = " + filepath.Join(s.dir, "users.json") + "\n"
			if err := s.useRabbit4(); err != nil {
				return err
			}
		}
		return os.WriteFile(filepath.Join(s.dir, "rabbitmq.conf"), []byte(config), 0o600)
	}
	return nil
}

const rabbitUsers = `{"vhosts": [{"name": "/"}], "users": [
	{"name": "guest", "password": "` + Password + `", "tags": []},
	{"name": "no-configure", "password": "` + Password + `", "tags": []},
	{"name": "read-only", "password": "` + Password + `", "tags": []}
], "permissions": [
	{"user": "guest", "vhost": "/", "configure": ".*", "write": ".*", "read": ".*"},
	{"user": "no-configure", "vhost": "/", "configure": "^$", "write": ".*", "read": ".*"},
	{"user": "read-only", "vhost": "/", "configure": "^$", "write": "^$", "read": ".*"}
]}`

func (s *Server) useRabbit4() error {
	prefix := cmp.Or(os.Getenv("RABBITMQ4_PREFIX"), "$RABBITMQ4_PREFIX") // Up names what is missing
	s.commands[0][0] = filepath.Join(prefix, "bin/epmd")
	s.commands[1][0] = filepath.Join(prefix, "lib/rabbitmq/sbin/rabbitmq-server")
	s.env = append(s.env, "PATH="+filepath.Join(prefix, "bin")+":"+os.Getenv("PATH"),
		"RABBITMQ_SERVER_START_ARGS=-rabbit channel_tick_interval 200") // how often, in ms, it looks for consumer timeouts
	return os.WriteFile(filepath.Join(s.dir, "users.json"), []byte(rabbitUsers), 0o600)
}

// Up starts the server's processes, on the data that they had, and waits for its port.
func (s *Server) Up() error {
	for _, words := range s.commands {
		if _, err := exec.LookPath(words[0]); err != nil {
			return fmt.Errorf("%s is %w", words[0], ErrMissing)
		}
		cmd := exec.Command(words[0], words[1:]...)
		cmd.Dir = s.dir
		cmd.Env = s.env
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		if err := cmd.Start(); err != nil {
			return err
		}
		s.running = append(s.running, cmd)
	}
	for range 3000 {
		if conn, err := net.Dial("tcp", s.address()); err == nil {
			return conn.Close()
		}
		time.Sleep(100 * time.Millisecond)
	}
	return fmt.Errorf("%s did not start", s.kind)
}

// Kill ends the server as a power cut would.
func (s *Server) Kill() {
	for _, cmd := range s.running {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
		_ = cmd.Wait()
	}
	s.running = nil
}

func (s *Server) address() string { return fmt.Sprint("127.0.0.1:", s.ports[0]) }

// URL is the address of a stream or queue. For SQS it creates the queue.
func (s *Server) URL(name string) (string, error) {
	switch s.kind {
	case "redis", "redis5":
		return "redis://:" + Password + "@" + s.address() + "?stream=" + name, nil
	case "rabbitmq", "rabbitmq4":
		return "amqp://guest:" + Password + "@" + s.address() + "?queue=" + name, nil
	}
	attributes := fmt.Sprintf(`{"FifoQueue":"%t"}`, strings.HasSuffix(name, ".fifo"))
	body := `{"QueueName":"` + name + `","Attributes":` + attributes + `}`
	req, err := http.NewRequest(http.MethodPost, "http://"+s.address(), strings.NewReader(body))
	if err != nil {
		return "", err
	}
	req.Header = http.Header{
		"X-Amz-Target": {"AmazonSQS.CreateQueue"}, "Content-Type": {"application/x-amz-json-1.0"},
		"Authorization": {"AWS4-HMAC-SHA256 Credential=test/20260101/us-east-1/sqs/aws4_request, SignedHeaders=host, Signature=0"},
	}
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		return "", err
	}
	return "sqs://" + name + "?endpoint=http://" + s.address(), resp.Body.Close()
}
