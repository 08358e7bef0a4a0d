include(CMakePackageConfigHelpers)

# Whoever links the static library must link its dependencies too: the system's by name, and the
# fetched ones as archives installed beside it.
set(installed_links "")
set(pc_requires "")
set(pc_archives "")
if(NOT GUIDEWAY_SHARED)
  set(targets fmt::fmt hwy::hwy ${guideway_re2})
  set(modules fmt libhwy re2)
  foreach(target module IN ZIP_LISTS targets modules)
    if(target IN_LIST guideway_fetched)
      set(archive ${module}${CMAKE_STATIC_LIBRARY_SUFFIX})
      install(FILES $<TARGET_FILE:${target}> DESTINATION ${CMAKE_INSTALL_LIBDIR}/guideway
              RENAME ${archive})
      list(APPEND installed_links $<INSTALL_PREFIX>/${CMAKE_INSTALL_LIBDIR}/guideway/${archive})
      string(APPEND pc_archives " \${libdir}/guideway/${archive}")
      add_dependencies(guideway ${target})
    else()
      list(APPEND installed_links ${target})
      string(APPEND pc_requires " ${module}")
    endif()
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
