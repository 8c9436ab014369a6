# The C API over the core, without the decoders of data files.
add_library(vicinal_c_api OBJECT src/runtime/c_api.cpp)
target_compile_definitions(vicinal_c_api PRIVATE VICINAL_BUILDS_RUNTIME VICINAL_VERSION="${PROJECT_VERSION}")
target_include_directories(vicinal_c_api PRIVATE include src)
target_link_libraries(vicinal_c_api PRIVATE vicinal_numeric_dependencies)

add_library(vicinal_no_decoders OBJECT src/runtime/no_decoders.cpp src/system/onnx.cpp ${text_sources})
set_target_properties(vicinal_no_decoders PROPERTIES UNITY_BUILD ON)
target_include_directories(vicinal_no_decoders PRIVATE include src)
target_link_libraries(vicinal_no_decoders PUBLIC vicinal_numeric_dependencies ${text_libraries})

add_library(vicinal_runtime SHARED)
add_library(vicinal::runtime ALIAS vicinal_runtime)
target_link_libraries(vicinal_runtime PRIVATE vicinal_c_api vicinal_core vicinal_no_decoders)
target_include_directories(vicinal_runtime INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
set_target_properties(vicinal_runtime PROPERTIES EXPORT_NAME runtime VERSION 1.${PROJECT_VERSION_MINOR} SOVERSION 1)
if(NOT WIN32)
  target_link_options(vicinal_runtime PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/runtime.map)
endif()
