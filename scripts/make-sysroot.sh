#!/usr/bin/env bash
# make-sysroot.sh FOLDER ARCHITECTURE PACKAGE...
#
# Unpacks Debian's packages for another processor, and all that they depend on, into FOLDER. apt
# gets a state of its own, so this needs no privilege and changes nothing that is installed.
set -euo pipefail
folder=$1 architecture=$2
shift 2
[[ $(cat "$folder/packages" 2>/dev/null) == "$*" ]] && exit

state=$(mktemp -d)
trap 'rm -rf "$state"' EXIT
mkdir -p "$state/lists/partial" "$state/archives/partial" "$folder"
touch "$state/status"
apt=(apt-get -qq -o "APT::Architecture=$architecture" -o "APT::Architectures=$architecture"
  -o "Dir::State=$state" -o "Dir::State::status=$state/status" -o "Dir::Cache=$state"
  -o "APT::Sandbox::User=$(id -un)")
# One unreachable source of other software is no reason to stop.
"${apt[@]}" update || true
"${apt[@]}" install --download-only --no-install-recommends "$@"
for package in "$state"/archives/*.deb; do
  dpkg-deb --extract "$package" "$folder"
done

# An absolute link would lead out of the folder.
find "$folder" -lname '/*' -print0 | while IFS= read -rd '' link; do
  ln -sfnr "$folder$(readlink "$link")" "$link"
done
echo "$*" >"$folder/packages"
