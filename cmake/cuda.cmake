# The library guideway::cuda. An installed package loads it only as the component "cuda".
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

if(GUIDEWAY_SHARED)
  add_library(guideway_cuda SHARED src/cuda/apply_mask.cu)
else()
  add_library(guideway_cuda STATIC src/cuda/apply_mask.cu)
endif()
add_library(guideway::cuda ALIAS guideway_cuda)
set_target_properties(guideway_cuda PROPERTIES
  CUDA_STANDARD 17
  EXPORT_NAME cuda
  POSITION_INDEPENDENT_CODE ON
  UNITY_BUILD OFF
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_include_directories(guideway_cuda PRIVATE src)
target_link_libraries(guideway_cuda PUBLIC guideway PRIVATE CUDA::cudart_static)

if(GUIDEWAY_INSTALL)
  install(TARGETS guideway_cuda EXPORT guideway-cuda-targets)
  install(EXPORT guideway-cuda-targets NAMESPACE guideway::
          DESTINATION ${CMAKE_INSTALL_LIBDIR}/cmake/guideway)
endif()
