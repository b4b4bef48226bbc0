# 'goreleaser release --snapshot --clean' builds everything into dist/.
version: 2
project_name: hookloupe

before:
  hooks:
    - sh -c 'mkdir -p .extras && for shell in bash zsh fish; do go run . completion $shell >.extras/hookloupe.$shell || exit; done'
    - sh -c 'go run . man >.extras/hookloupe.1 && gzip -9nf .extras/hookloupe.1'

builds:
  - env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X hookloupe/ui/cli.release=v{{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides: [{goos: windows, formats: [zip]}]
    files:
      - README.md
      - docs/*
      - {src: .extras/*, dst: extras, strip_parent: true}

nfpms:
  - formats: [deb]
    maintainer: The hookloupe project
    section: devel
    description: |-
      Self-hosted webhook inspector for the terminal
      It captures webhooks to disk, verifies their signatures, queues them for a
      local handler, and lets you browse, diff and replay them.
    recommends: [ca-certificates]
    suggests: [openssh-client]
    contents:
      - {src: .extras/hookloupe.bash, dst: /usr/share/bash-completion/completions/hookloupe}
      - {src: .extras/hookloupe.zsh, dst: /usr/share/zsh/vendor-completions/_hookloupe}
      - {src: .extras/hookloupe.fish, dst: /usr/share/fish/vendor_completions.d/hookloupe.fish}
      - {src: .extras/hookloupe.1.gz, dst: /usr/share/man/man1/hookloupe.1.gz}
      - {src: README.md, dst: /usr/share/doc/hookloupe/README.md}
      - {src: docs, dst: /usr/share/doc/hookloupe/docs}

changelog:
  disable: true
