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
if(output MATCHES "(^| )-[DW]")
  message(FATAL_ERROR "Guideway passes flags to its host: ${output}")
endif()
separate_arguments(flags UNIX_COMMAND "${CXX_FLAGS} ${output}")
set(rpath -Wl,-rpath,${work}/moved/${LIBDIR})
run(${CXX} -std=c++17 quickstart.cc ${flags} ${rpath} -o plain)
expect_ticket(${work}/plain)

# The documentation's whole programs. The C compiler's driver links the C ones.
file(GLOB pages ${SOURCE_DIR}/README.md ${SOURCE_DIR}/docs/*.md)
foreach(page IN LISTS pages)
  file(READ ${page} rest)
  while(rest MATCHES "\n```(c|cpp)\n([^`]*int main\\([^`]*)```(.*)")
    set(rest "${CMAKE_MATCH_3}")
    file(WRITE ${work}/page.${CMAKE_MATCH_1} "${CMAKE_MATCH_2}")
    if(CMAKE_MATCH_1 STREQUAL "c")
      set(compile ${CC} -std=c99 page.c)
    else()
      set(compile ${CXX} -std=c++17 page.cpp)
    endif()
    message(STATUS "A program in ${page}")
    run(${compile} -Wall -Wextra -Wpedantic -Werror ${flags} ${rpath} -o page)
    run(${work}/page)
  endwhile()
endforeach()

if(CLI)
  run(${work}/moved/${CLI} check --regex a+ --text aa)
endif()

# Building it would only compile the library again, so this one stops at the host's checks.
run(${configure} -B embedded -DGUIDEWAY_SOURCE=${SOURCE_DIR})

file(REMOVE_RECURSE ${work})
