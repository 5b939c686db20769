#!/bin/sh
# Takes pool.yaml through plan, apply and delete on both simulated clouds.
# Usage: run.sh DIRECTORY, which holds nodepoolctl and cloudsim.
set -eu

bin=$1
here=$(dirname "$0")
work=$(mktemp -d)

"$bin/cloudsim" --listen 127.0.0.1:0 >"$work/address" &
simulator=$!
trap 'kill "$simulator" 2>/dev/null || :; wait "$simulator" || :; rm -rf "$work"' EXIT
trap 'exit 130' HUP INT PIPE TERM

until endpoint=$(grep -so 'http://.*' "$work/address"); do
	kill -0 "$simulator"
	sleep 0.1
done
sed "s|http://127.0.0.1:8443|$endpoint|" "$here/clouds.yaml" >"$work/clouds.yaml"

# Runs a command, which must exit with the code given first.
step() {
	want=$1
	shift
	printf '\n$ nodepoolctl %s -f %s -f %s\n' "$*" "$here/pool.yaml" "$here/clouds.yaml"
	got=0
	"$bin/nodepoolctl" "$@" -f "$here/pool.yaml" -f "$work/clouds.yaml" || got=$?
	[ "$got" = "$want" ] || { echo "It exited with $got, not $want." >&2; exit 1; }
}

step 0 validate
step 2 plan
step 0 apply --yes
step 0 plan
step 0 delete --yes
