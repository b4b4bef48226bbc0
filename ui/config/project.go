package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/adrg/xdg"

	"hookloupe/capture/inspector"
)

// dataFolder holds a project's database, beside its config file.
const dataFolder = ".hookloupe"

func defaultDB() string { return filepath.Join(xdg.DataHome, "hookloupe", "events.db") }

func (doc *document) setProject(v setting) error {
	if len(v.values) != 1 {
		return fmt.Errorf("%s: %w", v.where, errOneValue)
	}
	doc.project = strings.TrimSpace(v.one())
	if doc.project == "" {
		return fmt.Errorf("%s: the name is empty; write one, or remove the key to use the default database", v.where)
	}
	return nil
}

// Project returns the project that the command runs in.
func (s *Settings) Project() inspector.Project {
	project := s.project
	project.SharesDB = project.SharesDB && s.DB == defaultDB() // a caller may have replaced DB
	return project
}

// chooseProject sets the project, and the database if the user named none.
func (s *Settings) chooseProject() {
	s.project.Name = s.file.project
	if s.hasOwnConfig() || s.targetsComeFromFile() {
		s.project.Dir = s.fileDir
	} else {
		s.project.Dir = repositoryOrFolder(realPath(s.dir))
	}
	switch {
	case s.DB != "":
	case s.project.Name == "":
		s.DB = defaultDB()
		s.project.SharesDB = true
	case filepath.Base(s.File) == FileName:
		s.DB = filepath.Join(s.fileDir, dataFolder, "events.db")
	default:
		// A second config in the folder, such as staging.toml, has a database of its own too.
		s.DB = filepath.Join(s.fileDir, dataFolder, filepath.Base(s.File)+".db")
	}
}

// hasOwnConfig reports whether the config file belongs to one project, unlike the user's own config.
func (s *Settings) hasOwnConfig() bool {
	return s.File != "" && (s.file.project != "" || !isUserConfigDir(s.fileDir))
}

func (s *Settings) targetsComeFromFile() bool {
	if sets(s.environment, "forward-to") || sets(s.flags, "forward-to") {
		return false
	}
	return sets(s.file.top, "forward-to") || slices.ContainsFunc(s.file.endpoints, func(t endpointTable) bool {
		return sets(t.settings, "forward-to") || len(t.targets) > 0
	})
}

// TakesSettingsFrom reports whether the command may use the targets and secrets of a
// listener that runs in the given project. A listener of the first release reports
// no project, and in the default database it could be any project's.
func (s *Settings) TakesSettingsFrom(listener inspector.Project) bool {
	switch {
	case !s.hasOwnConfig():
		return true
	case listener.Dir == "":
		return s.DB != defaultDB()
	}
	return listener.Dir == s.project.Dir
}

// IgnoreDataInGit gives the project's data folder a .gitignore that covers the whole folder.
// It does nothing if the database is elsewhere, or if no command has created the folder yet.
func (s *Settings) IgnoreDataInGit() error {
	dir := filepath.Dir(s.DB)
	path := filepath.Join(dir, ".gitignore")
	if s.project.Name == "" || dir != filepath.Join(s.fileDir, dataFolder) || exists(path) {
		return nil
	}
	if err := os.WriteFile(path, []byte("*\n"), 0o600); err != nil && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("cannot keep the database out of git: %w", err)
	}
	return nil
}
