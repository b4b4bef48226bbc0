// Hookloupe is a self-hosted webhook inspector for the terminal.
package main

import (
	"os"

	"hookloupe/ui/cli"
)

func main() { os.Exit(cli.Main()) }
