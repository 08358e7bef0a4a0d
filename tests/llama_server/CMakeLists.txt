# The patched llama.cpp and the sampler's tests, against an installed Guideway. It is made to build
# quickly: only ggml is optimised. run.sh drives it.
cmake_minimum_required(VERSION 3.25)
project(guideway_llama_server LANGUAGES C CXX)

set(root ${PROJECT_SOURCE_DIR}/../..)
include(${root}/cmake/targets.cmake)
find_package(guideway REQUIRED)
find_package(GTest CONFIG REQUIRED)

set(CMAKE_BUILD_TYPE None)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(BUILD_SHARED_LIBS ON)  # For llama-cpp-python.
foreach(option LLAMA_BUILD_COMMON LLAMA_BUILD_SERVER LLAMA_BUILD_TOOLS)
  set(${option} ON CACHE BOOL "")
endforeach()
foreach(option GGML_CCACHE GGML_LLAMAFILE GGML_OPENMP LLAMA_ALL_WARNINGS LLAMA_OPENSSL
               LLAMA_USE_PREBUILT_UI)
  set(${option} OFF CACHE BOOL "")
endforeach()
add_subdirectory(${LLAMA_DIR} llama.cpp EXCLUDE_FROM_ALL SYSTEM)
set_target_properties(llama-server PROPERTIES EXCLUDE_FROM_ALL OFF)
target_compile_options(ggml-base PRIVATE -O1 -DNDEBUG)
target_compile_options(ggml-cpu PRIVATE -O2 -DNDEBUG)
foreach(target llama llama-common llama-server-impl mtmd server-context)
  target_precompile_headers(${target} PRIVATE
    <algorithm> <filesystem> <fstream> <functional> <map> <mutex> <random> <regex> <set> <sstream>
    <unordered_map> <unordered_set>)
endforeach()

file(GLOB tests CONFIGURE_DEPENDS ${root}/tests/llama_cpp/*_test.cc)
add_executable(llama_cpp_test ${tests} templates.cc vocabularies.cc)
guideway_configure_target(llama_cpp_test)
set_target_properties(llama_cpp_test PROPERTIES
  COMPILE_WARNING_AS_ERROR ON UNITY_BUILD ON UNITY_BUILD_MODE BATCH)
target_include_directories(llama_cpp_test PRIVATE ${root}/tests)
target_compile_definitions(llama_cpp_test PRIVATE LLAMA_DIR="${LLAMA_DIR}")
target_link_libraries(llama_cpp_test PRIVATE guideway::guideway llama-common GTest::gmock_main)
