package config

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/adrg/xdg"
	"github.com/spf13/pflag"
)

// findFile sets s.File. It takes the first of: the file that the user named, the
// one in the current folder, a project's in a parent folder, and the user's own.
func (s *Settings) findFile(flags *pflag.FlagSet) {
	if flag := flags.Lookup("config"); flag != nil && flag.Changed {
		s.File, s.namedFile = flag.Value.String(), true
		return
	}
	if path := os.Getenv("HOOKLOUPE_CONFIG"); path != "" {
		s.File, s.namedFile = path, true
		return
	}
	if exists(FileName) {
		s.File = FileName
		return
	}
	for dir := range parents(realPath(s.dir)) {
		path := filepath.Join(dir, FileName)
		if !namesProject(path) {
			continue
		}
		if err := checkOwner(dir, path); err != nil {
			s.warnings = append(s.warnings, fmt.Sprintf("skipped %s, because %v; to use it anyway, name it with --config", path, err))
			continue
		}
		s.File = path
		return
	}
	for _, dir := range userConfigDirs() {
		if path := filepath.Join(dir, FileName); exists(path) {
			s.File = path
			return
		}
	}
}

// parents yields the folders above dir, nearest first. The last one is the
// repository's root, the home folder or the root of the file system.
func parents(dir string) iter.Seq[string] {
	home := realPath(xdg.Home)
	return func(yield func(string) bool) {
		for dir != home && !isRepository(dir) && dir != filepath.Dir(dir) {
			dir = filepath.Dir(dir)
			if !yield(dir) {
				return
			}
		}
	}
}

// repositoryOrFolder returns the root of the repository that contains dir, or else dir.
// A repository in the home folder holds dotfiles, and does not make one project of all below it.
func repositoryOrFolder(dir string) string {
	for parent := range parents(dir) {
		if isRepository(parent) && parent != realPath(xdg.Home) {
			return parent
		}
	}
	return dir
}

// isRepository also accepts a worktree or a submodule, where .git is a file.
func isRepository(dir string) bool { return exists(filepath.Join(dir, ".git")) }

var projectLine = regexp.MustCompile(`(?im)^\s*project\s*=`)

// namesProject reports whether path is a config file with the project key. A file with a
// syntax error counts if it has such a line, so that the error is reported in subfolders too.
func namesProject(path string) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	text, err := readText(path)
	if err != nil {
		return false
	}
	tables, err := parseTables(path, text)
	if err != nil {
		return projectLine.Match(text)
	}
	return sets(tables[0].settings, "project")
}

// userConfigDirs returns the folders that may hold the user's own config, which applies in every folder.
func userConfigDirs() []string {
	return []string{filepath.Join(xdg.ConfigHome, "hookloupe"), xdg.ConfigHome}
}

func isUserConfigDir(dir string) bool {
	return slices.ContainsFunc(userConfigDirs(), func(own string) bool { return realPath(own) == dir })
}

// folderOf returns the real path of the folder that contains a file.
func folderOf(path string) string { return realPath(filepath.Dir(path)) }

// realPath makes a path absolute and resolves its symbolic links, as far as that is possible.
func realPath(path string) string {
	if !filepath.IsAbs(path) {
		if dir, err := os.Getwd(); err == nil {
			path = filepath.Join(realPath(dir), path)
		}
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
