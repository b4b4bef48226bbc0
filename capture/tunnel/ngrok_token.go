package tunnel

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"

	"go.yaml.in/yaml/v3"
)

// NgrokToken returns the user's authtoken: NGROK_AUTHTOKEN, or else the first
// one in ngrok's own config files. It returns "" and nil if there is none. An
// error names the file that could not be read, and never quotes it.
func NgrokToken() (string, error) {
	if token := strings.TrimSpace(os.Getenv("NGROK_AUTHTOKEN")); token != "" {
		return token, nil
	}
	for _, path := range ngrokConfigPaths(runtime.GOOS, os.Getenv) {
		if token, err := readNgrokToken(path); token != "" || err != nil {
			return token, err
		}
	}
	return "", nil
}

// ngrokConfigPaths lists the default places of ngrok's config file on goos,
// the legacy one last. No place depends on the working directory.
func ngrokConfigPaths(goos string, getenv func(string) string) []string {
	var paths []string
	add := func(variable, folder string) {
		if base := getenv(variable); filepath.IsAbs(base) {
			paths = append(paths, filepath.Join(base, folder, "ngrok.yml"))
		}
	}
	home := "HOME"
	switch goos {
	case "windows":
		home = "USERPROFILE"
		add("LOCALAPPDATA", "ngrok")
		add(home, "AppData/Local/ngrok")
	case "darwin":
		add(home, "Library/Application Support/ngrok")
	default:
		add("XDG_CONFIG_HOME", "ngrok")
		add(home, ".config/ngrok")
	}
	add(home, ".ngrok2")
	return paths
}

// readNgrokToken returns "" and nil if the file is missing or holds no token.
func readNgrokToken(path string) (string, error) {
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("cannot read ngrok's config file: %w; fix that, or set NGROK_AUTHTOKEN", err)
	}
	var config struct {
		Authtoken string `yaml:"authtoken"` // version 2
		Agent     struct {
			Authtoken string `yaml:"authtoken"` // version 3
		} `yaml:"agent"`
	}
	// The parser's error is left out, because it can quote the token.
	if yaml.Unmarshal(text, &config) != nil {
		return "", fmt.Errorf("%s is not a valid ngrok config file; run `ngrok config check`, or set NGROK_AUTHTOKEN", path)
	}
	return strings.TrimSpace(cmp.Or(config.Agent.Authtoken, config.Authtoken)), nil
}
