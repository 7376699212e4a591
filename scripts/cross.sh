# Builds for other platforms, each in a folder of its own such as build-windows/, with the libraries
# that it needs in libraries/ there. Source it after common.sh. It needs Debian on x86-64.
source "$root/scripts/apt.sh"

native=$build
header_packages=(libtomlplusplus-dev libcli11-dev nlohmann-json3-dev libutfcpp-dev libfast-float-dev)
library_only=(-DDROVES_{PROGRAM,CUDA}=OFF)

# conda_tools FOLDER PACKAGE...: installs from conda-forge in build-tools/FOLDER, and sets `conda`.
conda_tools() {
  conda=$tools/$1
  [[ -f $conda/complete && $(<"$conda/complete") == "${*:2}" ]] && return
  command -v micromamba >/dev/null || give_up "this needs micromamba, to install ${*:2}"
  say "installing ${*:2} in $conda"
  rm -rf "$conda"
  quietly micromamba create --yes --prefix "$conda" --channel conda-forge "${@:2}" ||
    give_up "could not install ${*:2}"
  echo "${*:2}" >"$conda/complete"
}

# unpack ARCHITECTURE PACKAGE...: puts the files of these packages in `libraries`.
unpack() {
  private_apt "$own_release" "$1" download "${@:2}"
  unpack_debs . "$libraries"
}

fetch_source() {
  say "building $1 for $platform"
  private_apt "$own_release" amd64 source "$1"
}

# from_source PACKAGE FOLDER OPTION...: builds a static library from Debian's source.
from_source() {
  fetch_source "$1"
  quietly cmake -S "$1"-*/"$2" -B "build-$1" -G Ninja "${options[@]}" \
    -DCMAKE_INSTALL_PREFIX="$libraries/usr" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF "${@:3}" &&
    quietly cmake --build "build-$1" --target install --parallel "$jobs" ||
    give_up "could not build $1"
}

# by_hand NAME VERSION ARGUMENT...: the same for one with no CMake, from a compiler's arguments.
by_hand() {
  mkdir "build-$1"
  (cd "build-$1" && quietly "$c_compiler" -O2 -w -c "${@:3}") &&
    "$archiver" rcs "$libraries/usr/lib/lib$1.a" "build-$1"/*.o || give_up "could not build $1"
  printf '%s\n' "Name: $1" "Description: $1" "Version: $2" "Libs: -L$libraries/usr/lib -l$1" \
    "Cflags: -I$libraries/usr/include/$1" >"$libraries/usr/lib/pkgconfig/$1.pc"
}

# Its headers are the same for every platform.
lend_boost() { ln -s /usr/include/boost "$libraries/usr/include/"; }

# All that the C library needs, to be linked into it.
static_libraries() {
  unpack amd64 "${header_packages[@]}" libxbyak-dev
  mkdir -p "$libraries/usr/lib/pkgconfig"
  fetch_source zlib
  by_hand z 1.2 -fPIC -DHAVE_UNISTD_H "$PWD"/zlib-*/*.c
  cp zlib-*/{zlib,zconf}.h "$libraries/usr/include/"
  from_source fmtlib . -DFMT_DOC=OFF -DFMT_TEST=OFF
  from_source highway . -DHWY_ENABLE_{CONTRIB,EXAMPLES,TESTS}=OFF
  from_source libpng1.6 . -DPNG_{SHARED,EXECUTABLES,TESTS}=OFF
  from_source libzstd build/cmake -DZSTD_{BUILD_PROGRAMS,BUILD_SHARED,LEGACY_SUPPORT}=OFF \
    -DZSTD_MULTITHREAD_SUPPORT=OFF
  from_source pugixml .
  from_source xxhash cmake_unofficial -DXXHASH_BUILD_XXHSUM=OFF
}

libraries_for_windows() {
  static_libraries
  lend_boost
  from_source nlopt . -DNLOPT_{CXX,GUILE,MATLAB,OCTAVE,PYTHON,SWIG}=OFF
}

libraries_for_windows_viewer() {
  local stb=$libraries/usr/include/stb
  unpack amd64 libimgui-dev libstb-dev libharfbuzz-dev
  rm -r "$libraries/usr/lib/x86_64-linux-gnu"
  from_source glfw3 . -DGLFW_BUILD_{DOCS,EXAMPLES,TESTS}=OFF
  by_hand stb 0 -DSTB_{IMAGE_WRITE,TRUETYPE,RECT_PACK}_IMPLEMENTATION -xc \
    "$stb"/stb_{image_write,truetype,rect_pack}.h
  fetch_source imgui
  by_hand imgui 1.86 -I"$(echo "$PWD"/imgui-*/)" -I"$stb" -I"$stb/.." "$PWD"/imgui-*/imgui*.cpp \
    "$PWD"/imgui-*/{backends/imgui_impl_opengl3,misc/cpp/imgui_stdlib}.cpp
  fetch_source harfbuzz
  by_hand harfbuzz 6 -O1 -DHB_MINI -fno-exceptions "$PWD"/harfbuzz-*/src/harfbuzz.cc
}

libraries_for_portable() { static_libraries; }

libraries_for_web() { static_libraries; }

libraries_for_arm() {
  local folder=$libraries/usr/lib/aarch64-linux-gnu
  unpack arm64 "${header_packages[@]}" libfmt{9,-dev} libhwy{1,-dev} libnlopt{0,-dev} \
    libpng{16-16,-dev} libpugixml{1v5,-dev} libxxhash{0,-dev} libzstd{1,-dev} zlib1g{,-dev}
  lend_boost
  # zlib lies in /lib, and its link would lead out to this machine's.
  mv "$libraries"/lib/aarch64-linux-gnu/* "$folder"
  ln -sf libz.so.1 "$folder/libz.so"
}

# To install Clang's OpenMP would remove any other version of it. It comes from the machine's own
# lists, as Clang does, since it is among the security updates.
libraries_for_clang() {
  quietly apt-get download libomp-22-dev libomp5-19 || give_up "could not fetch Clang's OpenMP"
  unpack_debs . "$libraries"
}

toolchain() { options=(--toolchain "$root/cmake/cross/$1.cmake" -DDROVES_LIBRARIES="$libraries" "${@:2}"); }

# Each sets `options` for CMake, `c_compiler`, and `runner`, which goes before a program's name.
prepare_windows() {
  install_packages g++-mingw-w64-x86-64-posix wine wine64 dpkg-dev
  toolchain windows
  c_compiler=x86_64-w64-mingw32-gcc-posix archiver=x86_64-w64-mingw32-ar
  runner=(env WINEPREFIX="$build/wine" WINEDEBUG=-all LC_ALL=C.UTF-8 wine)
  suffix=.exe
}

prepare_arm() {
  install_packages g++-aarch64-linux-gnu qemu-user
  toolchain arm
  c_compiler=aarch64-linux-gnu-gcc
  runner=(qemu-aarch64 -L /usr/aarch64-linux-gnu
    -E LD_LIBRARY_PATH="$libraries/usr/lib/aarch64-linux-gnu")
}

prepare_clang() {
  install_packages clang-22
  # The deprecations are inside GCC 12's standard library.
  options=(-DCMAKE_CXX_COMPILER=clang++-22
    -DCMAKE_CXX_FLAGS="-pedantic-errors -Wno-deprecated-declarations"
    -DOpenMP_CXX_FLAGS="-fopenmp=libomp -idirafter$libraries/usr/lib/llvm-22/lib/clang/22/include"
    -DOpenMP_CXX_LIB_NAMES=omp
    -DOpenMP_omp_LIBRARY="$libraries/usr/lib/x86_64-linux-gnu/libomp.so.5")
  c_compiler=clang-22
  runner=(env LD_LIBRARY_PATH="$libraries/usr/lib/x86_64-linux-gnu")
}

prepare_portable() {
  install_packages dpkg-dev
  conda_tools gcc gxx_impl_linux-64=12 sysroot_linux-64=2.28
  binutils=$conda/bin/x86_64-conda-linux-gnu
  toolchain portable -DDROVES_TOOLS="$conda"
  c_compiler=$binutils-gcc archiver=$binutils-ar
}

prepare_web() {
  install_packages dpkg-dev
  # The Binaryen that comes with conda-forge's Emscripten is too old to read what it compiles.
  conda_tools binaryen 'binaryen>=121'
  export EM_BINARYEN_ROOT=$conda
  conda_tools emscripten emscripten=4
  export PATH=$conda/bin:$PATH
  toolchain web -DDROVES_TOOLS="$conda"
  c_compiler=emcc archiver=emar
}

# fetch_libraries NAME: runs `libraries_for_NAME`, unless it has run and has not changed since.
fetch_libraries() {
  local recipe done=$libraries/complete-$1
  recipe=$(declare -f "libraries_for_$1" static_libraries && echo "${header_packages[*]}")
  [[ -f $done && $(<"$done") == "$recipe" ]] && return
  if [[ $1 == "$platform" ]]; then rm -rf "$libraries"; fi
  rm -rf "$libraries/downloads"
  mkdir -p "$libraries/downloads"
  pushd "$libraries/downloads" >/dev/null
  "libraries_for_$1"
  popd >/dev/null
  echo "$recipe" >"$done"
}

# Makes `build` that of this platform, with its compiler and its libraries.
enter_platform() {
  platform=$1 build=$native-$1 libraries=$native-$1/libraries suffix=
  "prepare_$1"
  lock_build
  fetch_libraries "$1"
}
