# Sourced by the scripts in this directory, whose arguments are VERSION [OUTPUT_DIRECTORY]. It changes to the repository root.
set -euo pipefail

version=${1:-}
if [[ ! $version =~ ^v?[0-9]+\.[0-9]+\.[0-9]+$ ]]; then
  echo "usage: $0 VERSION [OUTPUT_DIRECTORY], with a VERSION such as 1.2.3; OUTPUT_DIRECTORY defaults to dist" >&2
  exit 2
fi
version=${version#v}
mkdir -p "${2:-dist}"
output_directory=$(cd "${2:-dist}" && pwd)
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT
cd "$(dirname "$0")/.."

export GOFLAGS=${GOFLAGS--trimpath}

# build_package OUTPUT PACKAGE [FLAG...]
build_package() {
  go build -o "$1" -ldflags "-s -w -X github.com/probrel/probrel/sqlfuncs.version=v$version" "${@:3}" "$2"
}

# build_extension DIRECTORY builds for this platform, with the suffix that SQLite tries there.
build_extension() {
  local suffix
  case $(go env GOOS) in
    darwin) suffix=dylib ;;
    windows) suffix=dll ;;
    *) suffix=so ;;
  esac
  CGO_ENABLED=1 build_package "$1/libprobrel.$suffix" ./cmd/libprobrel -buildmode=c-shared
}

# add_licenses DIRECTORY PACKAGE copies probrel's license, and those of the modules that PACKAGE links, to DIRECTORY.
add_licenses() {
  local name directory
  cp LICENSE "$1"
  {
    echo "Go $(go env GOROOT)"
    go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' "$2" | sort -u
  } | while read -r name directory; do
    printf '\n==== %s ====\n\n' "$name"
    find "$directory" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +
  done >"$1/NOTICE"
}

write_checksums() { (cd "$output_directory" && shasum -a 256 -- *probrel*"$version"* >SHA256SUMS); }
