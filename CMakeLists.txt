cmake_minimum_required(VERSION 3.22)
project(vicinal VERSION 0.1.0 LANGUAGES CXX DESCRIPTION "Recognition from few samples, even damaged ones")

option(VICINAL_TESTS "Build the tests" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
add_compile_options(-Wall -Wextra -fopenmp-simd -fno-math-errno -fno-trapping-math
                    $<$<CXX_COMPILER_ID:GNU>:-fno-semantic-interposition>)

# Sets `variable` to the C++ sources in these folders.
function(vicinal_sources variable)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB sources CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${sources} PARENT_SCOPE)
endfunction()

# Lets `target` include a text file as a string literal: NAME.EXTENSION becomes NAME.EXTENSION.inc.
function(embed_text target path)
  cmake_path(GET path FILENAME name)
  file(READ ${path} text)
  file(CONFIGURE OUTPUT embedded/${name}.inc CONTENT [[R"embedded(@text@)embedded"]] @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/embedded)
endfunction()

find_package(Threads REQUIRED)
if(SKBUILD)
  include(cmake/wheel-dependencies.cmake)
else()
  include(cmake/system-dependencies.cmake)
endif()

# The mathematics and the model file, which need none of the file formats' libraries.
vicinal_sources(core_sources src/numeric src/coding src/projection src/dictionary src/autoencoder src/model src/methods)
add_library(vicinal_core OBJECT ${core_sources})
target_include_directories(vicinal_core PUBLIC include src)
target_compile_definitions(vicinal_core PRIVATE VICINAL_VERSION="${PROJECT_VERSION}")
target_link_libraries(vicinal_core PUBLIC vicinal_numeric_dependencies Threads::Threads)
target_precompile_headers(vicinal_core PRIVATE <Eigen/Core> <Eigen/SparseCore> <functional> <filesystem> <random>)

if(SKBUILD)
  add_subdirectory(python)
  return()
endif()

vicinal_sources(data_sources src/evaluation src/io src/pages src/experiments)
add_library(vicinal_data OBJECT ${data_sources})
target_link_libraries(vicinal_data PUBLIC vicinal_core vicinal_format_dependencies)
foreach(text experiments/experiments.json pages/report.html pages/report.js)
  embed_text(vicinal_data src/${text})
endforeach()

add_library(vicinal SHARED)
add_library(vicinal::vicinal ALIAS vicinal)
target_link_libraries(vicinal PRIVATE vicinal_core vicinal_data)
target_include_directories(vicinal INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(vicinal INTERFACE cxx_std_20)
set_target_properties(vicinal PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

vicinal_sources(command_sources cli)
add_executable(vicinal_command ${command_sources})
target_link_libraries(vicinal_command PRIVATE vicinal_core vicinal_data CLI11::CLI11)
set_target_properties(vicinal_command PROPERTIES OUTPUT_NAME vicinal UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(vicinal_command PRIVATE $<$<CONFIG:Release>:-O1>) # nothing hot, and slow to compile

add_executable(vicinal_kernels EXCLUDE_FROM_ALL benchmarks/kernels.cpp)
target_link_libraries(vicinal_kernels PRIVATE vicinal_core fmt::fmt)

include(cmake/install.cmake)

if(VICINAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
