# A C++17 host project, which check.cmake copies out of the checkout with the quickstart.
cmake_minimum_required(VERSION 3.25)
project(host LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)

if(GUIDEWAY_SOURCE)
  add_subdirectory(${GUIDEWAY_SOURCE} guideway)
  get_directory_property(targets DIRECTORY ${GUIDEWAY_SOURCE} BUILDSYSTEM_TARGETS)
  if(NOT targets STREQUAL "guideway" OR TARGET quickstart OR TARGET json_test OR TARGET guideway_cli
     OR CMAKE_BUILD_TYPE)
    message(FATAL_ERROR "Guideway changed its host's build")
  endif()
elseif(GUIDEWAY_URL)
  include(FetchContent)
  FetchContent_Declare(guideway GIT_REPOSITORY ${GUIDEWAY_URL} GIT_TAG ${GUIDEWAY_TAG})
  FetchContent_MakeAvailable(guideway)
else()
  # Like another version, this fmt has none of the symbols that the installed library needs.
  add_library(fmt::fmt INTERFACE IMPORTED)
  find_package(guideway 0.1 REQUIRED)
endif()

get_target_property(flags guideway::guideway INTERFACE_COMPILE_OPTIONS)
if(flags)
  message(FATAL_ERROR "Guideway passes flags to its host: ${flags}")
endif()

add_executable(host quickstart.cc)
target_compile_options(host PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(host PRIVATE guideway::guideway)
