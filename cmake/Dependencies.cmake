# Finds what the library needs, and then what the command adds. If anything is missing or too old,
# one error lists all of it, with the versions that are needed. Optional parts, such as the viewer,
# find their own libraries.

# Notes that NAME, of version LEAST or later, is lacking. FOUND is the version that is there, if any.
function(droves_lacks NAME LEAST DEBIAN_PACKAGE FOUND)
  set(line "  ${NAME} ${LEAST} or later (in Debian, ${DEBIAN_PACKAGE})")
  if(FOUND)
    string(APPEND line ": found ${FOUND}")
  endif()
  set_property(GLOBAL APPEND PROPERTY DROVES_LACKING "${line}")
endfunction()

function(droves_report_lacking)
  get_property(lacking GLOBAL PROPERTY DROVES_LACKING)
  if(lacking)
    list(JOIN lacking "\n" lines)
    message(FATAL_ERROR "Droves needs these, which are missing or too old:\n${lines}")
  endif()
endfunction()

function(droves_require_version NAME LEAST DEBIAN_PACKAGE FOUND)
  if(NOT FOUND OR FOUND VERSION_LESS LEAST)
    droves_lacks(${NAME} ${LEAST} ${DEBIAN_PACKAGE} "${FOUND}")
  endif()
endfunction()

# The version is not passed to find_package, where some libraries would refuse a later major one.
macro(droves_find_package NAME LEAST DEBIAN_PACKAGE)
  find_package(${NAME} QUIET)
  set(found "")
  if(${NAME}_FOUND)
    set(found ${${NAME}_VERSION} ${${NAME}_VERSION_STRING})
    list(SUBLIST found 0 1 found)
  endif()
  droves_require_version(${NAME} ${LEAST} ${DEBIAN_PACKAGE} "${found}")
endmacro()

# Makes the target PkgConfig::NAME. What it caches has a prefix, to keep clear of a parent project.
function(droves_find_module NAME MODULE LEAST DEBIAN_PACKAGE)
  set(prefix DROVES_${NAME})
  if(PKG_CONFIG_FOUND)
    # Or a library that was too old would be remembered after its upgrade.
    if(${prefix}_VERSION VERSION_LESS LEAST)
      unset(${prefix}_FOUND CACHE)
    endif()
    pkg_check_modules(${prefix} QUIET IMPORTED_TARGET ${MODULE})
  endif()
  if(${prefix}_FOUND AND NOT TARGET PkgConfig::${NAME})
    add_library(PkgConfig::${NAME} ALIAS PkgConfig::${prefix})
  endif()
  droves_require_version(${NAME} ${LEAST} ${DEBIAN_PACKAGE} "${${prefix}_VERSION}")
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  droves_require_version(GCC 12 g++ ${CMAKE_CXX_COMPILER_VERSION})
elseif(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
  droves_require_version(Clang 16 clang-19 ${CMAKE_CXX_COMPILER_VERSION})
endif()

find_package(Threads REQUIRED)
droves_find_package(fmt 9 libfmt-dev)
droves_find_package(nlohmann_json 3.11 nlohmann-json3-dev)
droves_find_package(PNG 1.6 libpng-dev)
droves_find_package(ZLIB 1.2 zlib1g-dev)

find_package(PkgConfig QUIET)
if(NOT PKG_CONFIG_FOUND)
  droves_lacks(pkg-config 0.29 pkg-config "")
endif()
droves_find_module(Highway libhwy 1.0.3 libhwy-dev)
droves_find_module(xxHash libxxhash 0.8 libxxhash-dev)
droves_find_module(Zstandard libzstd 1.4 libzstd-dev)
droves_find_module(pugixml pugixml 1.11 libpugixml-dev)

# toml++ is used as headers alone, so the program needs no shared library for it.
find_path(DROVES_TOML_INCLUDE_DIR toml++/toml.h)
set(found "")
if(DROVES_TOML_INCLUDE_DIR)
  file(GLOB_RECURSE headers ${DROVES_TOML_INCLUDE_DIR}/toml++/*version.h*)
  foreach(header ${headers})
    file(STRINGS ${header} lines REGEX "^#define TOML_LIB_M(AJ|IN)OR ")
    string(REGEX MATCHALL "[0-9]+" numbers "${lines}")
    list(APPEND found ${numbers})
  endforeach()
  list(JOIN found . found)
endif()
droves_require_version(toml++ 3.3 libtomlplusplus-dev "${found}")

find_path(DROVES_UTF8_INCLUDE_DIR utf8.h PATH_SUFFIXES utf8cpp)
if(NOT DROVES_UTF8_INCLUDE_DIR)
  droves_lacks(utfcpp 3.2 libutfcpp-dev "")
endif()

find_path(DROVES_FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h)
if(NOT DROVES_FAST_FLOAT_INCLUDE_DIR)
  droves_lacks(fast_float 3.4 libfast-float-dev "")
endif()

if(DROVES_PROGRAM)
  find_package(OpenMP QUIET COMPONENTS CXX)
  if(NOT OpenMP_CXX_FOUND)
    droves_lacks(OpenMP 4.5 "part of g++, or libomp-dev for Clang" "")
  endif()
  droves_find_package(CLI11 2.1 libcli11-dev)
  droves_find_module(NLopt nlopt 2.7 libnlopt-dev)

  # Only Boost's headers are used, which serve a cross-build as they are.
  find_path(DROVES_BOOST_INCLUDE_DIR boost/random/sobol.hpp)
  if(NOT DROVES_BOOST_INCLUDE_DIR)
    droves_lacks(Boost 1.71 libboost-dev "")
  elseif(NOT TARGET Boost::headers)
    add_library(Boost::headers INTERFACE IMPORTED)
    target_include_directories(Boost::headers INTERFACE ${DROVES_BOOST_INCLUDE_DIR})
  endif()

  find_file(DROVES_CHART_JS chart.min.js PATHS /usr/share/javascript/chart.js
    NO_CMAKE_FIND_ROOT_PATH DOC "Chart.js 3, as one script")
  set(found "")
  if(DROVES_CHART_JS)
    file(READ ${DROVES_CHART_JS} banner LIMIT 200)
    if(banner MATCHES "Chart\\.js v([0-9.]+)")
      set(found ${CMAKE_MATCH_1})
    endif()
  endif()
  # A minifier may leave no version to read.
  if(found OR NOT DROVES_CHART_JS)
    droves_require_version(Chart.js 3 libjs-chart.js "${found}")
  endif()
endif()

if(DROVES_TESTS)
  droves_find_package(GTest 1.12 libgtest-dev)
  if(NOT TARGET GTest::gmock)
    droves_lacks(GMock 1.12 libgmock-dev "")
  endif()
endif()

droves_report_lacking()
