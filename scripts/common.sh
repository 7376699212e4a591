# Shared by the scripts beside it, which source it. All that it prints goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${DROVES_BUILD_DIR:-$root/build}
[[ $build == /* ]] || build=$PWD/$build
tools=$build-tools # What is fetched without being installed.

program_packages=(g++ cmake ninja-build pkg-config libtomlplusplus-dev libcli11-dev libfmt-dev
  nlohmann-json3-dev libzstd-dev libxxhash-dev libhwy-dev libxbyak-dev libnlopt-dev libpng-dev
  libpugixml-dev zlib1g-dev libutfcpp-dev libfast-float-dev libboost-dev libjs-chart.js unicode-data)
viewer_packages=(libglfw3-dev libegl-dev libimgui-dev libstb-dev python3-glad libgl1 libgl1-mesa-dri
  libharfbuzz-dev fonts-roboto-unhinted fonts-noto-color-emoji)
test_packages=("${viewer_packages[@]}" libgtest-dev libgmock-dev python3 xvfb xdotool chromium
  libopenmpi-dev openmpi-bin mono-mcs python3-dev pybind11-dev python3-pandas
  python3-tqdm python3-matplotlib python3-jsonschema locales)
lint_packages=(clang-format-19 clang-tidy-22 python3 python3-venv)

jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)}

say() { echo "droves: $*" >&2; }

# Exit code 3 is the program's own for "the machine could not".
give_up() {
  say "$*"
  exit 3
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) && return
  printf '%s\n' "$output" >&2
  return 1
}

# Installs those of the named Debian packages that are missing. Elsewhere, CMake says what is.
install_packages() {
  command -v dpkg-query >/dev/null || return 0
  local installed package missing=() as_root=()
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' "$@" 2>/dev/null || true)
  for package in "$@"; do
    [[ $'\n'$installed$'\n' == *$'\n'"installed $package"$'\n'* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0

  say "installing ${missing[*]}"
  if (($(id -u) != 0)); then
    command -v sudo >/dev/null || give_up "as root, run: apt-get install ${missing[*]}"
    as_root=(sudo)
  fi
  # One unreachable source fails the update, though the others may have all that is needed.
  quietly "${as_root[@]}" apt-get update || say "going on with the package lists that there are"
  quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends "${missing[@]}" ||
    give_up "could not install ${missing[*]}"
}

# Puts ruff, mypy and MkDocs in `venv`.
install_python_tools() {
  local wanted=$root/scripts/requirements.txt
  venv=$build/venv
  cmp -s "$wanted" "$venv/requirements.txt" && return
  say "installing ruff, mypy and MkDocs in $venv"
  quietly python3 -m venv --clear "$venv" || give_up "could not make $venv"
  quietly "$venv/bin/pip" install -r "$wanted" || give_up "could not install ruff, mypy and MkDocs"
  cp "$wanted" "$venv/requirements.txt"
}

# Sets `godot_options`, with which CMake builds the Godot addon. Godot writes its own header. Only a
# Debian on x86-64 fetches Godot; elsewhere GODOT must name one, or the addon is left out.
find_godot() {
  local folder=$tools/godot-headers
  godot_options=()
  [[ ${GODOT:-} || $(dpkg --print-architecture 2>/dev/null) == amd64 ]] || return 0
  if [[ ! -f $folder/gdextension_interface.h ]]; then
    mkdir -p "$folder"
    (cd "$folder" && HOME=$folder DROVES_BUILD_DIR=${tools%-tools} \
      quietly "$root/scripts/godot" --headless --dump-gdextension-interface) ||
      give_up "could not run Godot"
  fi
  godot_options=(-DDROVES_GODOT_HEADERS="$folder")
}

# Waits for any other script that is building in the same folder. `unlock_build` ends the turn.
lock_build() {
  mkdir -p "$build" || give_up "cannot make $build"
  exec 9>"$build/.lock"
  if command -v flock >/dev/null; then flock 9; fi
  forget_other_checkout
}

# A build folder that was moved or copied with its checkout still points at the old sources.
forget_other_checkout() {
  [[ -f $build/CMakeCache.txt ]] || return 0
  [[ $(<"$build/CMakeCache.txt") =~ CMAKE_HOME_DIRECTORY:INTERNAL=([^$'\n']*) ]] || return 0
  [[ ${BASH_REMATCH[1]} -ef $root ]] && return
  say "$build was made for ${BASH_REMATCH[1]}, so it is configured afresh"
  rm -rf "$build"/{CMakeCache.txt,CMakeFiles,build.ninja,Makefile}
}

unlock_build() { exec 9>&-; }

is_configured() { [[ -f $build/build.ninja || -f $build/Makefile ]]; }

# Configures with the given CMake options, then those in DROVES_CMAKE_OPTIONS.
configure() {
  local generator=() extra
  [[ -f $build/CMakeCache.txt ]] || generator=(-G Ninja)
  read -ra extra <<<"${DROVES_CMAKE_OPTIONS:-}"
  quietly cmake -S "$root" -B "$build" "${generator[@]}" "$@" "${extra[@]}" ||
    give_up "could not configure the build"
}

# Builds one target, and speaks only if there is something to do.
build_target() {
  local line output='' steps=0
  while IFS= read -r line; do
    if [[ $line == "exit status 0" ]]; then
      if ((steps > 0)) && [[ -t 2 ]]; then printf '\r\033[K' >&2; fi
      return
    fi
    output+=$line$'\n'
    [[ $line =~ ^(\[[^]]*\])\ (Building|Linking) ]] || continue
    ((steps++ > 0)) || say "building in $build"
    if [[ -t 2 ]]; then printf '\r%s\033[K' "${BASH_REMATCH[1]}" >&2; fi
  done < <(
    status=0
    cmake --build "$build" --target "$1" --parallel "$jobs" 2>&1 </dev/null || status=$?
    echo "exit status $status"
  )
  printf '%s' "$output" >&2
  give_up "the build failed"
}
