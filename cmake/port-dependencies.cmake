# The core needs only headers, and an OpenBLAS for its processor, which scripts/test-port fetches.
find_path(eigen_folder Eigen/Core PATH_SUFFIXES eigen3 REQUIRED)
file(GLOB openblas_file ${PROJECT_BINARY_DIR}/site/scipy_openblas32/lib/libscipy_openblas.so)

add_library(vicinal_numeric_dependencies INTERFACE)
target_include_directories(vicinal_numeric_dependencies SYSTEM INTERFACE ${eigen_folder})
target_compile_definitions(vicinal_numeric_dependencies INTERFACE VICINAL_SCIPY_OPENBLAS)
target_link_libraries(vicinal_numeric_dependencies INTERFACE ${openblas_file})

# Debian's GoogleTest is built for its own processor and C++ library.
add_subdirectory(/usr/src/googletest googletest EXCLUDE_FROM_ALL)
