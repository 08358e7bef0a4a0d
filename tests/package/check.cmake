# Installs the build in a temporary folder, and runs the quickstart against it as a host would.
cmake_minimum_required(VERSION 3.25)

execute_process(COMMAND mktemp -d OUTPUT_VARIABLE work OUTPUT_STRIP_TRAILING_WHITESPACE
                COMMAND_ERROR_IS_FATAL ANY)

# Leaves what the command printed in `output`.
function(run)
  execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work} RESULT_VARIABLE status
                  OUTPUT_VARIABLE output ERROR_VARIABLE errors)
  if(NOT status EQUAL 0)
    file(REMOVE_RECURSE ${work})
    message(FATAL_ERROR "${ARGN}\n${output}${errors}")
  endif()
  set(output "${output}" PARENT_SCOPE)
endfunction()

function(expect_ticket program)
  run(${program})
  string(JSON priority GET "${output}" priority)
  if(NOT priority MATCHES "^(low|normal|high|urgent)$")
    message(FATAL_ERROR "not a ticket: ${output}")
  endif()
endfunction()

file(COPY ${CMAKE_CURRENT_LIST_DIR}/CMakeLists.txt ${SOURCE_DIR}/examples/quickstart.cc
     DESTINATION ${work})
run(${CMAKE_COMMAND} -DBUILD_TYPE=${CONFIG} -DCMAKE_INSTALL_PREFIX=${work}/first
    -P ${BUILD_DIR}/cmake_install.cmake)
file(RENAME ${work}/first ${work}/moved)
set(configure ${CMAKE_COMMAND} -S . -G ${GENERATOR} -DCMAKE_CXX_COMPILER=${CXX}
    "-DCMAKE_CXX_FLAGS=${CXX_FLAGS}")

run(${configure} -B found -DCMAKE_PREFIX_PATH=${work}/moved)
run(${CMAKE_COMMAND} --build found)
expect_ticket(${work}/found/host)

set(ENV{PKG_CONFIG_PATH} ${work}/moved/${LIBDIR}/pkgconfig:$ENV{PKG_CONFIG_PATH})
run(pkg-config --cflags --libs guideway)
separate_arguments(flags UNIX_COMMAND "${CXX_FLAGS} ${output}")
run(${CXX} -std=c++17 quickstart.cc ${flags} -Wl,-rpath,${work}/moved/${LIBDIR} -o plain)
expect_ticket(${work}/plain)

# Building it would only compile the library again, so this one stops at the host's checks.
run(${configure} -B embedded -DGUIDEWAY_SOURCE=${SOURCE_DIR})

file(REMOVE_RECURSE ${work})
