# The programs that link llama.cpp. The sampler itself is a header, and needs no target.
enable_language(C)  # The llama target asks for a C standard.
if(NOT TARGET llama)
  find_package(llama CONFIG REQUIRED)
endif()

function(guideway_add_llama_program target source)
  add_executable(${target} ${source})
  guideway_configure_target(${target})
  target_include_directories(${target} PRIVATE ${PROJECT_SOURCE_DIR}/examples/llama_cpp)
  # Late releases deprecate llama_decode(), and earlier ones have nothing else.
  target_compile_options(${target} PRIVATE $<$<CXX_COMPILER_ID:GNU,Clang,AppleClang>:-Wno-deprecated-declarations>)
  target_link_libraries(${target} PRIVATE guideway llama ${ARGN})
endfunction()

guideway_add_llama_program(llama_generate examples/llama_cpp/generate.cc)
set_target_properties(llama_generate PROPERTIES CXX_STANDARD 17)
guideway_add_llama_program(llama_sample bench/llama_cpp/sample.cc ${guideway_dependencies})
guideway_add_llama_program(llama_speed bench/llama_cpp/speed.cc ${guideway_dependencies})
guideway_add_llama_program(llama_drafts bench/llama_cpp/drafts.cc ${guideway_dependencies})
target_include_directories(llama_drafts PRIVATE ${PROJECT_SOURCE_DIR}/src)
