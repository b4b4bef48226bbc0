// Package config merges flags, the environment and the config file. One table
// of keys serves all three.
package config

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"hookloupe/capture"
	"hookloupe/capture/inspector"
	"hookloupe/replay"
	"hookloupe/verify"
)

// FileName is the config file that is found without --config.
const FileName = "hookloupe.toml"

// Settings is what a command runs with.
type Settings struct {
	DB          string
	JSON        bool
	Headless    bool
	Notify      bool
	Addr        string
	Tunnel      string
	PublicURL   string
	Retain      time.Duration
	From        []string
	MetricsAddr string

	// File is the config file that was read, or empty.
	File string

	// dir is the current folder, and fileDir the real path of the folder that File is in.
	dir, fileDir string
	project      inspector.Project
	envFiles     []string
	warnings     []string
	namedFile    bool
	// fromSetting and registerSetting keep where they were given.
	fromSetting, registerSetting setting
	file                         document
	// environment and flags override the file, in this order.
	environment, flags []setting
}

// Load reads the settings. flags is the running command's parsed flag set; the
// environment and the config file fill in the flags that were not given.
// isFlag reports whether any command has a flag of that name. If isFlag is nil,
// the config file is not read.
func Load(flags *pflag.FlagSet, isFlag func(name string) bool) (*Settings, error) {
	dir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	s := &Settings{Addr: "127.0.0.1:4141", Tunnel: "auto", dir: dir}
	if isFlag != nil {
		s.findFile(flags)
	}
	if s.File != "" {
		s.fileDir = folderOf(s.File)
		if s.file, err = readDocument(s.File, isFlag); err != nil {
			return nil, err
		}
	}
	s.environment = fromEnvironment(flags, dir)
	s.flags = fromFlags(flags, dir)
	for _, v := range slices.Concat(s.file.top, s.environment, s.flags) {
		if err := s.apply(v, flags); err != nil {
			return nil, fmt.Errorf("%s: %w", v.where, err)
		}
	}
	s.chooseProject()
	if _, err := s.configured(); err != nil { // so that every command reports a bad value
		return s, err
	}
	return s, s.checkMinutes(flags)
}

func (s *Settings) apply(v setting, flags *pflag.FlagSet) error {
	if k := keyNamed(v.name); k != nil {
		if k.global == nil {
			return nil
		}
		return k.global(s, v)
	}
	if flag := flags.Lookup(v.name); flag != nil && !flag.Changed && flag.Annotations[commandLineAnnotation] == nil {
		if list, ok := flag.Value.(pflag.SliceValue); ok {
			return list.Replace(v.values)
		}
		return flag.Value.Set(v.one())
	}
	return nil
}

// Endpoints returns the endpoints with their secrets read.
//
// running is the endpoints of the listener on the database, if there is one.
// They replace the config file's, unless that file was named with --config or
// the listener has neither targets nor secrets.
func (s *Settings) Endpoints(running []capture.Endpoint) ([]capture.Endpoint, error) {
	return s.endpoints(running, s.dotenvFiles())
}

func (s *Settings) endpoints(running []capture.Endpoint, dotenv *dotenvFiles) ([]capture.Endpoint, error) {
	endpoints, err := s.configured()
	if err != nil {
		return nil, err
	}
	hasSettings := func(e capture.Endpoint) bool {
		return len(e.Targets)+len(e.Verify.Secrets) > 0 || e.Verify.SignSecret.Source != ""
	}
	if !s.namedFile && slices.ContainsFunc(running, hasSettings) {
		if endpoints, err = s.overListener(running, endpoints); err != nil {
			return nil, err
		}
	}
	for i := range endpoints {
		if err := readSecrets(&endpoints[i].Verify, dotenv); err != nil {
			return nil, err
		}
	}
	return endpoints, nil
}

// overListener applies the environment and the flags to the listener's endpoints.
// Where one has no target or no secret, the command's own config can supply it.
func (s *Settings) overListener(running, own []capture.Endpoint) ([]capture.Endpoint, error) {
	paths := make([]string, len(own))
	for i := range own {
		paths[i] = own[i].Path
	}
	running = slices.Clone(running)
	for i := range running {
		e := &running[i]
		local := s.blank()
		if j := replay.Match(paths, e.Path); j >= 0 {
			local = own[j]
		}
		if len(e.Verify.Secrets) == 0 {
			e.Verify.Secrets = local.Verify.Secrets
		}
		e.Verify.SignSecret = cmp.Or(e.Verify.SignSecret, local.Verify.SignSecret)
		switch {
		case len(e.Targets) == 0:
			e.Targets, e.Options, e.PerTarget = local.Targets, local.Options, local.PerTarget
		case sets(s.environment, "forward-to") || sets(s.flags, "forward-to"):
			// A target of the command's own is sent to as if no listener ran. Only
			// the headers stay, for the targets that the listener has them for.
			local.Options.Headers = e.Options.Headers
			e.Options = local.Options
			e.PerTarget = slices.Concat(local.PerTarget, e.PerTarget)
		}
		if err := s.override(e); err != nil {
			return nil, err
		}
	}
	return running, nil
}

// WithTarget returns the settings as they would be with -f target.
func (s *Settings) WithTarget(target string) *Settings {
	with := *s
	with.flags = append(slices.Clone(s.flags), setting{name: "forward-to", values: []string{target}, where: "the target", dir: s.dir})
	return &with
}

// override applies the environment, and then the flags. When one of them names
// other targets, the headers from before it are not sent to those.
func (s *Settings) override(e *capture.Endpoint) error {
	for _, layer := range [][]setting{s.environment, s.flags} {
		if sets(layer, "forward-to") {
			e.Route = e.WithTargets(nil)
			e.Options.Dir = s.dir
		}
		if sets(layer, "header") {
			e.PerTarget = slices.Clone(e.PerTarget)
			for i := range e.PerTarget {
				e.PerTarget[i].Headers = nil
			}
		}
		if err := applyAll(e, layer); err != nil {
			return err
		}
	}
	return nil
}

func sets(layer []setting, name string) bool {
	return slices.ContainsFunc(layer, func(v setting) bool { return v.name == name })
}

// Schemes returns the custom schemes from the config file.
func (s *Settings) Schemes() []verify.Scheme { return s.file.schemes }

func (s *Settings) blank() capture.Endpoint {
	return capture.Endpoint{Route: replay.Route{
		Verify:  verify.Config{Schemes: s.file.schemes},
		Options: replay.Options{Dir: s.dir, Timeout: 5 * time.Minute, MaxAttempts: 8, RetryBase: time.Second, Concurrency: 1},
	}}
}

// configured returns the file's endpoints, or one for every path if it has none.
func (s *Settings) configured() ([]capture.Endpoint, error) {
	tables := s.file.endpoints
	if len(tables) == 0 {
		tables = []endpointTable{{}}
	}
	endpoints := make([]capture.Endpoint, len(tables))
	for i, table := range tables {
		var err error
		if endpoints[i], err = s.endpoint(table); err != nil {
			return nil, err
		}
	}
	return endpoints, nil
}

func (s *Settings) endpoint(table endpointTable) (capture.Endpoint, error) {
	e := s.blank()
	e.Path = table.path
	err := applyAll(&e, slices.Concat(s.file.top, table.settings))
	if err == nil {
		err = table.applyTargets(&e)
	}
	if s.file.project != "" && len(e.Targets) > 0 {
		e.Options.Dir = s.fileDir // so that its exec: targets work from every subfolder
	}
	if err == nil {
		err = s.override(&e)
	}
	return e, err
}

// Routes returns the routes for sending stored events. Unlike a listener's,
// they cover every path: what no endpoint takes gets the top-level settings.
func (s *Settings) Routes(running []capture.Endpoint) ([]replay.Route, error) {
	routes, err := s.routes(running)
	if sets(s.flags, "secret") && !sets(s.flags, "sign-secret") {
		for i := range routes {
			routes[i].Verify.SignSecret = verify.Secret{} // the user has just said what to sign with
		}
	}
	return routes, err
}

func (s *Settings) routes(running []capture.Endpoint) ([]replay.Route, error) {
	dotenv := s.dotenvFiles()
	endpoints, err := s.endpoints(running, dotenv)
	if err != nil || slices.ContainsFunc(endpoints, func(e capture.Endpoint) bool { return strings.Trim(e.Path, "/") == "" }) {
		return capture.Routes(endpoints), err
	}
	rest, err := s.endpoint(endpointTable{})
	// A top-level secret that cannot be read is only an error where an endpoint uses it.
	for i := range slices.Backward(rest.Verify.Secrets) {
		if readSecret(&rest.Verify.Secrets[i], dotenv) != nil {
			rest.Verify.Secrets = slices.Delete(rest.Verify.Secrets, i, i+1)
		}
	}
	if readSecret(&rest.Verify.SignSecret, dotenv) != nil {
		rest.Verify.SignSecret = verify.Secret{}
	}
	return capture.Routes(append(endpoints, rest)), err
}

func applyAll(e *capture.Endpoint, settings []setting) error {
	for _, v := range settings {
		if k := keyNamed(v.name); k != nil && k.endpoint != nil {
			if err := k.endpoint(e, v); err != nil {
				return fmt.Errorf("%s: %w", v.where, err)
			}
		}
	}
	return nil
}

func keyNamed(name string) *key {
	if i := slices.IndexFunc(keys, func(k key) bool { return k.name == name }); i >= 0 {
		return &keys[i]
	}
	return nil
}
