# Compiles the sources of each folder as one unit. Most of a small file's time goes to its headers, so this makes a clean
# build over twice as fast. The price: names that are private to a file must differ within its folder.
function(kubelith_unity target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${KUBELITH_UNITY} UNITY_BUILD_MODE GROUP
                        UNITY_BUILD_CODE_BEFORE_INCLUDE "// NOLINTNEXTLINE(bugprone-suspicious-include)")
  get_target_property(sources ${target} SOURCES)
  foreach(source ${sources})
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
    string(REPLACE "/" "_" group ${folder})
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()
