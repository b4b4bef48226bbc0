package config

import (
	_ "embed"
	"fmt"
	"hash/crc32"
	"path/filepath"
	"strings"

	"hookloupe/storage/event"
)

// Template is the commented config file, with no key set.
//
//go:embed template.toml
var Template string

// A project's port is in a range above the ports of development servers, and
// below those that systems pick for outgoing connections.
const (
	firstProjectPort = 20000
	projectPorts     = 10000
)

// NewFile is a config file for init to write.
type NewFile struct {
	Text string
	// Project and Addr are the values that Text sets. They are empty in the user's own config.
	Project, Addr string
}

// NewFileAt returns the config file to write at path. The project is named after
// the file's folder, and its port depends only on the file's real path.
func NewFileAt(path string) NewFile {
	dir := folderOf(path)
	if isUserConfigDir(dir) {
		return NewFile{Text: Template}
	}
	port := firstProjectPort + crc32.ChecksumIEEE([]byte(filepath.Join(dir, filepath.Base(path))))%projectPorts
	file := NewFile{Project: projectName(dir), Addr: fmt.Sprintf("127.0.0.1:%d", port)}
	file.Text = strings.NewReplacer(
		`# project = "shop"`, `project = "`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(file.Project)+`"`,
		`# addr = "127.0.0.1:4141"`, `addr = "`+file.Addr+`"`,
	).Replace(Template)
	return file
}

// projectName returns the folder's name as valid UTF-8 without control characters.
func projectName(dir string) string {
	name := strings.TrimSpace(strings.Map(func(r rune) rune {
		if event.Unsafe(r) {
			return ' '
		}
		return r
	}, filepath.Base(dir)))
	if name == "" || name == string(filepath.Separator) {
		return "project"
	}
	return name
}
