version: "2"

run:
  build-tags: [e2e, live]
  allow-serial-runners: true

linters:
  default: standard # errcheck, govet, ineffassign, staticcheck, unused
  enable: [errorlint, gocritic, misspell, revive, unparam]
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
