# Makes a minimal Debian in the folder `bare`, and runs commands in it. Source it after common.sh.

(($(id -u) == 0)) || give_up "this makes a system of its own, so it must run as root"

source "$root/scripts/apt.sh"

# make_bare RELEASE DEBOOTSTRAP_OPTION...: from the mirror that this machine's apt uses.
make_bare() {
  local mirror
  install_packages debootstrap
  mirror=$(debian_mirror)
  quietly debootstrap --variant=minbase "${@:2}" "$1" "$bare" "$mirror" ||
    give_up "debootstrap failed"
  cp /etc/hosts "$bare/etc/"
  apt-config dump --no-empty Acquire::http Acquire::https >"$bare/etc/apt/apt.conf.d/50-transport"
  # Nothing in it has to outlast a power cut.
  echo force-unsafe-io >"$bare/etc/dpkg/dpkg.cfg.d/unsafe-io"
}

# Its mounts and processes last only as long as the command.
in_bare() {
  env -i PATH=/usr/sbin:/usr/bin HOME=/root DEBIAN_FRONTEND=noninteractive \
    CMAKE_BUILD_PARALLEL_LEVEL="$jobs" unshare --mount --pid --fork --kill-child sh -ec '
      mount --rbind "$0" "$0"
      mount -t proc none "$0/proc"
      for folder in /dev /sys; do mount --rbind "$folder" "$0$folder"; done
      cd "$0"
      mount --move . /
      exec chroot . "$@"' "$bare" "$@"
}
