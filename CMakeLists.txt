cmake_minimum_required(VERSION 3.25)
project(guideway VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "Constrained decoding for language models")

option(GUIDEWAY_SHARED "Build a shared library" ${BUILD_SHARED_LIBS})
option(GUIDEWAY_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GUIDEWAY_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(GUIDEWAY_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(GUIDEWAY_BUILD_CLI "Build the guideway command" ${PROJECT_IS_TOP_LEVEL})
option(GUIDEWAY_BUILD_PYTHON "Build the Python extension" OFF)
option(GUIDEWAY_BUILD_LLAMA_CPP "Build the programs and the test that link llama.cpp" OFF)
option(GUIDEWAY_BUILD_CUDA "Build guideway::cuda, which masks logits on a GPU" OFF)
option(GUIDEWAY_INSTALL "Add the install rules" ${PROJECT_IS_TOP_LEVEL})
option(GUIDEWAY_FETCH_DEPENDENCIES "Download the dependencies that are not installed" ON)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES
   AND NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

if(GUIDEWAY_SHARED)
  add_library(guideway SHARED)
else()
  add_library(guideway STATIC)
endif()
add_library(guideway::guideway ALIAS guideway)
guideway_configure_target(guideway)
set_target_properties(guideway PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(guideway INTERFACE cxx_std_17)
# Without it, position-independent code cannot inline calls between our own functions.
target_compile_options(guideway PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)
target_include_directories(guideway
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
         $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE src)
foreach(dependency IN LISTS guideway_dependencies)
  target_link_libraries(guideway PRIVATE $<BUILD_INTERFACE:${dependency}>)
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR} src/*.cc)
list(FILTER sources EXCLUDE REGEX "^src/(cli|python)/")
guideway_add_sources(guideway ${sources})
set_source_files_properties(src/index/kernels.cc src/logits/kernels.cc
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(GUIDEWAY_INSTALL)
  include(cmake/install.cmake)
endif()
if(GUIDEWAY_BUILD_CLI AND UNIX)
  add_subdirectory(src/cli)
endif()
if(GUIDEWAY_BUILD_CUDA)
  include(cmake/cuda.cmake)
endif()
if(GUIDEWAY_BUILD_PYTHON)
  add_subdirectory(src/python)
endif()
if(GUIDEWAY_BUILD_LLAMA_CPP)
  include(cmake/llama_cpp.cmake)
endif()
if(GUIDEWAY_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(GUIDEWAY_BUILD_BENCHMARKS)
  add_subdirectory(bench)
endif()
if(GUIDEWAY_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
