cmake_minimum_required(VERSION 3.22)
project(vicinal VERSION 0.3.0 LANGUAGES CXX DESCRIPTION "Recognition from few samples, even damaged ones")

option(VICINAL_TESTS "Build the tests" OFF)
set(VICINAL_FILES_AT_ONCE 6 CACHE STRING "Source files that are compiled together")
option(VICINAL_PORT "Build only the core and its tests, to try another processor or C++ library" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
add_compile_options(-Wall -Wextra -fopenmp-simd -fno-math-errno -fno-trapping-math
                    $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang) # else it omits the constructors that target_clones call
  add_compile_options("SHELL:-Xclang -mno-constructor-aliases" -Wno-pass-failed)
endif()

# Adds the C++ sources in these folders. Most of the time goes into the headers that they share, so
# they are compiled a few together: few enough that a rebuild after an edit is quick.
function(add_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
  foreach(folder ${ARGN})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
    list(FILTER sources EXCLUDE REGEX /openblas.cpp$)
    target_sources(${target} PRIVATE ${sources})
    set(place 0)
    foreach(source ${sources})
      math(EXPR group "${place} / ${VICINAL_FILES_AT_ONCE}")
      math(EXPR place "${place} + 1")
      string(MAKE_C_IDENTIFIER ${folder}_${group} group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
  endforeach()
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
elseif(VICINAL_PORT)
  include(cmake/port-dependencies.cmake)
else()
  include(cmake/system-dependencies.cmake)
endif()

# All that the command and Python share. It leaves the decoding of files to each.
add_library(vicinal_core STATIC)
add_folders(vicinal_core src/base src/numeric src/coding src/projection src/dictionary src/autoencoder
            src/pipeline src/kinds src/kinds/picture src/kinds/signal src/methods src/selection src/library
            src/pool src/inspection src/model src/formats src/encoder src/ingest src/evaluation src/pages)
target_include_directories(vicinal_core PUBLIC include src)
target_compile_definitions(vicinal_core PRIVATE VICINAL_VERSION="${PROJECT_VERSION}")
target_link_libraries(vicinal_core PUBLIC vicinal_numeric_dependencies Threads::Threads ${CMAKE_DL_LIBS})
target_precompile_headers(vicinal_core PRIVATE <Eigen/Core> <Eigen/SparseCore> <any> <filesystem> <functional>
                          <map> <random> <regex> <set> <variant>)
embed_text(vicinal_core src/model/gates.json)
foreach(part page.html page.js report.html report.js suggestions.js inspection.js)
  embed_text(vicinal_core src/pages/${part})
endforeach()
target_sources(vicinal_core INTERFACE ${PROJECT_SOURCE_DIR}/src/base/openblas.cpp)

if(SKBUILD)
  add_subdirectory(python)
  return()
elseif(VICINAL_PORT)
  enable_testing()
  add_subdirectory(tests)
  return()
endif()

add_library(vicinal_system OBJECT)
add_folders(vicinal_system src/system src/experiments)
target_include_directories(vicinal_system PRIVATE include src)
target_link_libraries(vicinal_system PUBLIC vicinal_numeric_dependencies vicinal_format_dependencies)
embed_text(vicinal_system src/experiments/experiments.json)

# ONNX Runtime is loaded at run time, from beside us or from the system.
include(GNUInstallDirs)
set(CMAKE_BUILD_RPATH ${PROJECT_BINARY_DIR}/onnxruntime)
set(CMAKE_INSTALL_RPATH $ORIGIN/../${CMAKE_INSTALL_LIBDIR}/vicinal $ORIGIN/vicinal)

add_library(vicinal SHARED $<TARGET_OBJECTS:vicinal_core>)
add_library(vicinal::vicinal ALIAS vicinal)
target_link_libraries(vicinal PRIVATE vicinal_core vicinal_system)
target_link_options(vicinal PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
target_include_directories(vicinal INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(vicinal INTERFACE cxx_std_20)
set_target_properties(vicinal PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

add_executable(vicinal_command)
add_folders(vicinal_command cli)
target_link_libraries(vicinal_command PRIVATE vicinal_core vicinal_system CLI11::CLI11)
set_target_properties(vicinal_command PROPERTIES OUTPUT_NAME vicinal)
target_compile_options(vicinal_command PRIVATE $<$<CONFIG:Release>:-O1>) # nothing hot, and slow to compile

add_executable(vicinal_kernels EXCLUDE_FROM_ALL benchmarks/kernels.cpp)
target_link_libraries(vicinal_kernels PRIVATE vicinal_core vicinal_system)
add_executable(vicinal_watch EXCLUDE_FROM_ALL examples/cpp/watch.cpp)
target_link_libraries(vicinal_watch PRIVATE vicinal)

include(cmake/install.cmake)

if(VICINAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
