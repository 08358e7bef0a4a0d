# The examples are C++17, as a host may be.
add_executable(quickstart quickstart.cc)
guideway_configure_target(quickstart)
set_target_properties(quickstart PROPERTIES CXX_STANDARD 17)
target_link_libraries(quickstart PRIVATE guideway::guideway)
