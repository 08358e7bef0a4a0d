set(GUIDEWAY_TEST_DATA "" CACHE PATH "Folder of outside test data; more tests run when it is set")

if(NOT TARGET GTest::gmock_main)
  find_package(GTest CONFIG QUIET)
endif()
if(NOT TARGET GTest::gmock_main)
  guideway_fetch(googletest libgmock-dev https://github.com/google/googletest.git release-1.12.1)
endif()

function(guideway_add_test_program target)
  add_executable(${target})
  guideway_configure_target(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/src .)
  target_compile_definitions(${target} PRIVATE
    GUIDEWAY_TEST_DATA="${GUIDEWAY_TEST_DATA}"
    GUIDEWAY_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${target} PRIVATE guideway ${guideway_dependencies})
endfunction()

# One executable for each folder of *_test.cc files: tests/regular makes regular_test.
file(GLOB_RECURSE test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cc)
if(NOT GUIDEWAY_BUILD_LLAMA_CPP)
  list(FILTER test_files EXCLUDE REGEX "^llama_cpp/")
endif()
foreach(file IN LISTS test_files)
  string(REGEX REPLACE "/.*" "_test" target ${file})
  if(NOT TARGET ${target})
    guideway_add_test_program(${target})
    target_link_libraries(${target} PRIVATE GTest::gmock_main)
    add_test(NAME ${target} COMMAND ${target})
  endif()
  guideway_add_sources(${target} ${file})
endforeach()

# fuzz_test replays the seeds through the targets, and fuzzer runs them under libFuzzer.
file(GLOB fuzz_targets CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} fuzz/*.cc)
list(FILTER fuzz_targets EXCLUDE REGEX "(_test|main)\\.cc$")
guideway_add_sources(fuzz_test ${fuzz_targets})
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize=fuzzer-no-link")
  guideway_add_test_program(fuzzer)
  target_sources(fuzzer PRIVATE fuzz/main.cc ${fuzz_targets})
  # Only the library's coverage counts.
  target_compile_options(fuzzer PRIVATE -fno-sanitize=fuzzer-no-link)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
  target_link_libraries(fuzzer PRIVATE GTest::gtest)
endif()

enable_language(C)
add_executable(c_api_test c/c_api_test.c)
set_target_properties(c_api_test PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
target_compile_options(c_api_test PRIVATE "$<$<C_COMPILER_ID:GNU,Clang>:-Wall;-Wextra;-Wpedantic>")
target_link_libraries(c_api_test PRIVATE guideway)
add_test(NAME c_api_test COMMAND c_api_test)

if(TARGET guideway_cli)
  find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
  add_test(NAME cli_test COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/cli/cli_test.py
           $<TARGET_FILE:guideway_cli>)
endif()

if(GUIDEWAY_BUILD_LLAMA_CPP)
  target_link_libraries(llama_cpp_test PRIVATE llama ggml::ggml-base)
endif()

if(GUIDEWAY_BUILD_CUDA)
  add_executable(cuda_test cuda/cuda_test.cu)
  set_target_properties(cuda_test PROPERTIES CUDA_STANDARD 17 UNITY_BUILD OFF)
  target_include_directories(cuda_test PRIVATE .)
  target_link_libraries(cuda_test PRIVATE guideway::cuda GTest::gmock_main)
  add_test(NAME cuda_test COMMAND cuda_test)
endif()

if(GUIDEWAY_BUILD_EXAMPLES)
  add_test(NAME quickstart COMMAND quickstart)
endif()

if(GUIDEWAY_INSTALL)
  add_test(NAME package_test COMMAND ${CMAKE_COMMAND}
    -DSOURCE_DIR=${PROJECT_SOURCE_DIR} -DBUILD_DIR=${PROJECT_BINARY_DIR} -DCONFIG=$<CONFIG>
    -DLIBDIR=${CMAKE_INSTALL_LIBDIR} -DCXX=${CMAKE_CXX_COMPILER} "-DCXX_FLAGS=${CMAKE_CXX_FLAGS}"
    -DCC=${CMAKE_C_COMPILER} -DCLI=$<$<TARGET_EXISTS:guideway_cli>:${CMAKE_INSTALL_BINDIR}/guideway>
    "-DGENERATOR=${CMAKE_GENERATOR}" -P ${CMAKE_CURRENT_SOURCE_DIR}/package/check.cmake)
endif()
