package config

import _ "embed"

// Template is the commented config file that init writes.
//
//go:embed template.toml
var Template string
