# Takes each dependency from the host's targets, else from the system, else from its repository.
#
#   guideway_dependencies  the targets that the library links
#   guideway_fetched       those of them that are built here, and so are installed with it
#   guideway_re2           RE2's target, whose name depends on where it came from

include(FetchContent)

# Fails with advice, not with a download log, if `name` cannot be had.
function(guideway_require_source name package repository tag)
  string(TOUPPER ${name} upper)
  if(FETCHCONTENT_SOURCE_DIR_${upper} OR EXISTS ${FETCHCONTENT_BASE_DIR}/${name}-src/CMakeLists.txt)
    return()
  endif()
  find_package(Git QUIET)
  if(NOT GUIDEWAY_FETCH_DEPENDENCIES OR FETCHCONTENT_FULLY_DISCONNECTED)
    set(reason "downloads are turned off")
  elseif(NOT Git_FOUND)
    set(reason "git is needed to download it")
  else()
    execute_process(COMMAND ${GIT_EXECUTABLE} ls-remote ${repository} ${tag}
                    RESULT_VARIABLE status TIMEOUT 30 OUTPUT_QUIET ERROR_QUIET)
    if(status EQUAL 0)
      return()
    endif()
    set(reason "${repository} cannot be reached")
  endif()
  message(FATAL_ERROR
    "Guideway needs ${name}, which is not installed, and ${reason}. Install it (on Debian: "
    "apt-get install ${package}), or set FETCHCONTENT_SOURCE_DIR_${upper} to its source at ${tag}.")
endfunction()

# The dependency sees the caller's variables as its options. It adds nothing to the default build or
# to the install rules.
function(guideway_fetch name package repository tag)
  guideway_require_source(${name} ${package} ${repository} ${tag})
  message(STATUS "Guideway: building ${name} ${tag} from source")
  set(BUILD_SHARED_LIBS OFF)
  set(BUILD_TESTING OFF)
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
  set(CMAKE_POSITION_INDEPENDENT_CODE ON)
  set(CMAKE_UNITY_BUILD OFF)
  FetchContent_Declare(${name} GIT_REPOSITORY ${repository} GIT_TAG ${tag} GIT_SHALLOW ON
                       SOURCE_SUBDIR added-below)
  FetchContent_MakeAvailable(${name})
  add_subdirectory(${${name}_SOURCE_DIR} ${${name}_BINARY_DIR} EXCLUDE_FROM_ALL SYSTEM)
endfunction()

set(guideway_fetched "")
find_package(Threads REQUIRED)

if(NOT TARGET fmt::fmt)
  find_package(fmt 9 CONFIG QUIET)
endif()
if(NOT TARGET fmt::fmt)
  guideway_fetch(fmt libfmt-dev https://github.com/fmtlib/fmt.git 9.1.0)
  list(APPEND guideway_fetched fmt::fmt)
endif()

if(NOT TARGET nlohmann_json::nlohmann_json)
  find_package(nlohmann_json 3.11 CONFIG QUIET)
endif()
if(NOT TARGET nlohmann_json::nlohmann_json)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)  # This release asks for a CMake older than CMake 4 allows.
  guideway_fetch(nlohmann_json nlohmann-json3-dev https://github.com/nlohmann/json.git v3.11.2)
endif()

if(NOT TARGET hwy::hwy AND NOT TARGET hwy)
  find_package(hwy 1 CONFIG QUIET)
endif()
if(NOT TARGET hwy::hwy AND NOT TARGET hwy)
  set(HWY_ENABLE_CONTRIB OFF)
  set(HWY_ENABLE_EXAMPLES OFF)
  set(HWY_ENABLE_INSTALL OFF)
  set(HWY_ENABLE_TESTS OFF)
  guideway_fetch(hwy libhwy-dev https://github.com/google/highway.git 1.0.3)
  list(APPEND guideway_fetched hwy::hwy)
endif()
if(NOT TARGET hwy::hwy)
  add_library(hwy::hwy ALIAS hwy)
endif()

if(NOT TARGET re2::re2)
  find_package(re2 CONFIG QUIET)
endif()
if(NOT TARGET re2::re2)
  find_package(PkgConfig QUIET)
  if(PkgConfig_FOUND)
    pkg_check_modules(guideway_re2 QUIET IMPORTED_TARGET re2)
  endif()
endif()
set(guideway_re2 re2::re2)
if(TARGET PkgConfig::guideway_re2)
  set(guideway_re2 PkgConfig::guideway_re2)
elseif(NOT TARGET re2::re2)
  set(RE2_BUILD_TESTING OFF)
  guideway_fetch(re2 libre2-dev https://github.com/google/re2.git 2022-06-01)
  list(APPEND guideway_fetched re2::re2)
endif()

set(guideway_dependencies
    fmt::fmt hwy::hwy ${guideway_re2} nlohmann_json::nlohmann_json Threads::Threads)
