# Finds the libraries of the core and lists their targets in `kubelith_dependencies`.

function(kubelith_missing library debian conda)
  message(FATAL_ERROR "kubelith needs ${library}. Install it with one of:\n"
                      "  sudo apt-get install ${debian}\n  conda install -c conda-forge ${conda}")
endfunction()

find_package(PkgConfig QUIET)
if(NOT PkgConfig_FOUND)
  kubelith_missing(pkg-config pkg-config pkg-config)
endif()
find_package(simdjson QUIET)
if(NOT simdjson_FOUND)
  kubelith_missing(simdjson libsimdjson-dev simdjson)
endif()
pkg_check_modules(yaml QUIET IMPORTED_TARGET yaml-0.1)
if(NOT yaml_FOUND)
  kubelith_missing(libyaml libyaml-dev yaml)
endif()
pkg_check_modules(re2 QUIET IMPORTED_TARGET re2)
if(NOT re2_FOUND)
  kubelith_missing(RE2 libre2-dev re2)
endif()
# Older RE2 packages ask for C++11, which would override the project's standard.
get_target_property(re2_options PkgConfig::re2 INTERFACE_COMPILE_OPTIONS)
if(re2_options)
  list(FILTER re2_options EXCLUDE REGEX "^-std=")
  set_target_properties(PkgConfig::re2 PROPERTIES INTERFACE_COMPILE_OPTIONS "${re2_options}")
endif()

set(kubelith_dependencies simdjson::simdjson PkgConfig::yaml PkgConfig::re2)
