if(NOT TARGET CLI11::CLI11)
  find_package(CLI11 2.1 CONFIG QUIET)
endif()
if(NOT TARGET CLI11::CLI11)
  set(CMAKE_POLICY_VERSION_MINIMUM 3.5)  # This release asks for a CMake older than CMake 4 allows.
  guideway_fetch(cli11 libcli11-dev https://github.com/CLIUtils/CLI11.git v2.1.2)
endif()

add_executable(guideway_cli)
guideway_configure_target(guideway_cli)
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
guideway_add_sources(guideway_cli ${sources})
target_include_directories(guideway_cli PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(guideway_cli PRIVATE guideway fmt::fmt CLI11::CLI11)
set_target_properties(guideway_cli PROPERTIES
  OUTPUT_NAME guideway
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(main.cc PROPERTIES
  SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS GUIDEWAY_VERSION="${PROJECT_VERSION}"
  COMPILE_OPTIONS $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-O0>)

if(GUIDEWAY_INSTALL)
  if(GUIDEWAY_SHARED)
    file(RELATIVE_PATH libdir ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_property(TARGET guideway_cli APPEND PROPERTY
                 INSTALL_RPATH $<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/${libdir})
  endif()
  install(TARGETS guideway_cli)
endif()
