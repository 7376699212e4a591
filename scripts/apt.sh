# Fetches Debian's packages and sources without installing them. Source it after common.sh.

own_release=$(source /etc/os-release && echo "$VERSION_CODENAME")

# Prints the address of the Debian mirror that this machine's apt uses.
debian_mirror() {
  apt-get indextargets 'Origin: Debian' | grep . >/dev/null || quietly apt-get update || true
  apt-get indextargets --format '$(REPO_URI)' 'Origin: Debian' "Release: $own_release" |
    sed -n 1p | grep . || give_up "apt knows of no Debian mirror"
}

# private_apt RELEASE ARCHITECTURE ARGUMENT...: runs apt-get with lists of its own, so that the
# machine's stay as they are. It takes nothing to be installed.
private_apt() {
  local state=$tools/apt-$1-$2 mirror
  local options=(-o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=-
    -o Dir::State::Lists="$state/lists" -o Dir::State::status="$state/status"
    -o Dir::Cache="$state" -o APT::Architecture="$2" -o APT::Architectures="$2")
  if [[ ${fresh_lists:-} != *"$state;"* ]]; then
    mkdir -p "$state"/{lists,archives}/partial
    touch "$state/status"
    mirror=$(debian_mirror)
    printf '%s %s %s main\n' deb "$mirror" "$1" deb-src "$mirror" "$1" >"$state/sources.list"
    quietly apt-get "${options[@]}" update || give_up "could not fetch the lists of $1"
    fresh_lists+="$state;"
  fi
  quietly apt-get "${options[@]}" "${@:3}" || give_up "could not fetch ${*:4}"
}

# unpack_debs FROM TO: puts the files of the packages in one folder into another, and deletes them.
unpack_debs() {
  local package
  mkdir -p "$2"
  for package in "$1"/*.deb; do dpkg-deb --extract "$package" "$2"; done
  rm "$1"/*.deb
}
