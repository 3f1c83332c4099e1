cmake_minimum_required(VERSION 3.21)
file(STRINGS VERSION kubelith_version)
project(kubelith VERSION ${kubelith_version} LANGUAGES C CXX)

option(KUBELITH_TESTS "Build the tests" OFF)
option(KUBELITH_BENCH "Build the benchmarks" OFF)
option(KUBELITH_FUZZ "Build the fuzz targets, and everything under ASan and UBSan (needs clang)" OFF)
option(KUBELITH_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${KUBELITH_WERROR}>:-Werror>)
if(KUBELITH_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS core/*.cpp capi/*.cpp)
add_library(kubelith_objects OBJECT ${core_sources})
target_include_directories(kubelith_objects PRIVATE ${PROJECT_SOURCE_DIR} capi/include)
target_link_libraries(kubelith_objects PRIVATE ${kubelith_dependencies})

add_library(kubelith_static STATIC $<TARGET_OBJECTS:kubelith_objects>)
set_target_properties(kubelith_static PROPERTIES OUTPUT_NAME kubelith)
target_include_directories(kubelith_static INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/capi/include>)
target_link_libraries(kubelith_static PRIVATE ${kubelith_dependencies})

# For code in this repository that reaches past the C ABI.
add_library(kubelith_core INTERFACE)
target_include_directories(kubelith_core INTERFACE ${PROJECT_SOURCE_DIR})
target_link_libraries(kubelith_core INTERFACE kubelith_static)

add_subdirectory(cli)

if(KUBELITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
