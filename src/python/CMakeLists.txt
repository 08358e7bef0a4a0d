cmake_minimum_required(VERSION 3.25)
project(guideway_python LANGUAGES CXX)

# On its own, this folder builds against an installed library.
if(PROJECT_IS_TOP_LEVEL)
  find_package(guideway REQUIRED)
  include(../../cmake/targets.cmake)
endif()

find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# nanobind's own sources are not ours to batch or to warn about.
block()
  set(CMAKE_UNITY_BUILD OFF)
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  nanobind_add_module(_core NOMINSIZE NB_SUPPRESS_WARNINGS)
endblock()
set_target_properties(_core PROPERTIES
  UNITY_BUILD ON
  COMPILE_WARNING_AS_ERROR "${CMAKE_COMPILE_WARNING_AS_ERROR}")

guideway_configure_target(_core)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
guideway_add_sources(_core ${sources})
target_link_libraries(_core PRIVATE guideway::guideway Python::NumPy)
# Hiding the library's symbols makes calls to them direct.
target_link_options(_core PRIVATE "$<$<PLATFORM_ID:Linux>:LINKER:--exclude-libs,ALL>")
install(TARGETS _core LIBRARY DESTINATION guideway COMPONENT python)
