version: "2"
run:
  timeout: 15m
linters:
  default: standard
  enable: [bodyclose, copyloopvar, depguard, errorlint, gocritic, misspell, nolintlint, revive, unconvert, usestdlibvars, wastedassign]
  settings:
    errcheck:
      # Closing what was only read has no error worth handling, and a buffered writer keeps its own.
      exclude-functions: ["(io.ReadCloser).Close", "(net.Conn).Close", fmt.Fprint, fmt.Fprintf]
    usestdlibvars:
      http-status-code: false
      http-method: false
    depguard:
      # Imports run one way: main → ui → capture → replay → storage → verify.
      rules:
        verify:
          files: ["**/verify/**"]
          deny: [{pkg: hookloupe/storage}, {pkg: hookloupe/replay}, {pkg: hookloupe/capture}, {pkg: hookloupe/ui}]
        storage:
          files: ["**/storage/**"]
          deny: [{pkg: hookloupe/replay}, {pkg: hookloupe/capture}, {pkg: hookloupe/ui}]
        replay:
          files: ["**/replay/**"]
          deny: [{pkg: hookloupe/capture}, {pkg: hookloupe/ui}]
        capture:
          files: ["**/capture/**"]
          deny: [{pkg: hookloupe/ui}]
        bbolt:
          files: ["$all", "!**/storage/*.go", "!$test"]
          deny: [{pkg: go.etcd.io/bbolt, desc: only storage opens the file}]
        ngrok:
          files: ["$all", "!**/capture/tunnel/**"]
          deny: [{pkg: golang.ngrok.com, desc: only capture/tunnel speaks to ngrok}]
        bubbletea:
          files: ["**/ui/pretty/**", "**/ui/diff/**"]
          deny: [{pkg: charm.land/bubble, desc: the commands share these packages}]
  exclusions:
    rules:
      - {linters: [errcheck], source: '^\s*defer \w+\.Close\(\)$'} # a file that was only read
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
formatters:
  enable: [gofmt, gci]
  settings:
    gci:
      sections: [standard, default, localmodule]
