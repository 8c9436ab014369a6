# The core needs only headers, and an OpenBLAS for its processor, which scripts/test-port fetches.
find_path(eigen_folder Eigen/Core PATH_SUFFIXES eigen3 REQUIRED)
find_path(json_folder nlohmann/json.hpp REQUIRED)
# Through a link, the system's other headers stay hidden from another compiler.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/json)
file(CREATE_LINK ${json_folder}/nlohmann ${PROJECT_BINARY_DIR}/json/nlohmann SYMBOLIC)
file(GLOB openblas_file ${PROJECT_BINARY_DIR}/site/scipy_openblas32/lib/*scipy_openblas${CMAKE_SHARED_LIBRARY_SUFFIX})
if(NOT WIN32)
  set(text_sources tests/port/text.cpp)
endif()

add_library(vicinal_numeric_dependencies INTERFACE)
target_include_directories(vicinal_numeric_dependencies SYSTEM INTERFACE ${eigen_folder} ${PROJECT_BINARY_DIR}/json)
target_compile_definitions(vicinal_numeric_dependencies INTERFACE VICINAL_SCIPY_OPENBLAS)
target_link_libraries(vicinal_numeric_dependencies INTERFACE ${openblas_file})

# Debian's GoogleTest is built for its own processor and C++ library.
add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
