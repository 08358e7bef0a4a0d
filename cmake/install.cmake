include(CMakePackageConfigHelpers)

# Whoever links the static library must link its dependencies too: the system's by name, and the
# fetched ones as archives installed beside it.
set(installed_links "")
set(pc_requires "")
set(pc_libs "")
set(fmt_file "")
if(NOT GUIDEWAY_SHARED)
  set(targets fmt::fmt hwy::hwy ${guideway_re2})
  set(modules fmt libhwy re2)
  foreach(target module IN ZIP_LISTS targets modules)
    get_target_property(imported ${target} IMPORTED)
    get_target_property(type ${target} TYPE)
    if(target IN_LIST guideway_fetched OR (module STREQUAL "fmt" AND type STREQUAL "STATIC_LIBRARY"))
      set(archive ${module}${CMAKE_STATIC_LIBRARY_SUFFIX})
      install(FILES $<TARGET_FILE:${target}> DESTINATION ${CMAKE_INSTALL_LIBDIR}/guideway
              RENAME ${archive})
      list(APPEND installed_links $<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/guideway/${archive})
      string(APPEND pc_libs " \${libdir}/guideway/${archive}")
      add_dependencies(guideway ${target})
    elseif(imported AND type STREQUAL "SHARED_LIBRARY" AND NOT module STREQUAL "re2")
      # By its file, since its pkg-config module may bring flags or be another version.
      get_target_property(file ${target} LOCATION)
      string(REGEX REPLACE "(\\.so\\.[0-9]+)[.0-9]*$" "\\1" file ${file})
      string(APPEND pc_libs " ${file}")
      if(module STREQUAL "fmt")
        # A host's fmt::fmt is often another version, whose symbols differ.
        set(fmt_file ${file})
        set(target guideway::fmt)
      endif()
      list(APPEND installed_links ${target})
    else()
      list(APPEND installed_links ${target})
      string(APPEND pc_requires " ${module}")
    endif()
  endforeach()
  # A C program is linked without these.
  set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
  list(FILTER cxx_runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
  foreach(library IN LISTS cxx_runtime)
    string(APPEND pc_libs " -l${library}")
  endforeach()
  list(APPEND installed_links Threads::Threads)
  foreach(link IN LISTS installed_links)
    target_link_libraries(guideway INTERFACE $<INSTALL_INTERFACE:$<LINK_ONLY:${link}>>)
  endforeach()
endif()

install(TARGETS guideway EXPORT guideway-targets)
install(DIRECTORY include/guideway TYPE INCLUDE)
install(FILES LICENSE DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/guideway)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/guideway)
install(EXPORT guideway-targets NAMESPACE guideway:: DESTINATION ${package_dir})
configure_file(cmake/guideway-config.cmake.in guideway-config.cmake @ONLY)
write_basic_package_version_file(guideway-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/guideway-config.cmake
              ${PROJECT_BINARY_DIR}/guideway-config-version.cmake DESTINATION ${package_dir})

# Paths are relative to the .pc file, so that an installation can move.
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/guideway.pc.in guideway.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/guideway.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
