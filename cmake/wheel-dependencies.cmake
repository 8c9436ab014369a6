# A wheel takes its dependencies from the packages that pip installed for the build.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(*sys.path, sep=';', end='')"
                OUTPUT_VARIABLE site_folders COMMAND_ERROR_IS_FATAL ANY)
set(in_site PATHS ${site_folders} NO_DEFAULT_PATH NO_CACHE REQUIRED)

if(VICINAL_CORE) # the headers that it was built with
  find_path(eigen_folder Eigen/Core PATH_SUFFIXES eigen3 REQUIRED)
  find_path(json_folder nlohmann/json.hpp REQUIRED)
else()
  find_path(eigen_folder Eigen/Core PATH_SUFFIXES cmeel.prefix/include/eigen3 ${in_site})
  find_path(json_folder nlohmann/json.hpp PATH_SUFFIXES nlohmann_json/include ${in_site})
  # PyPI has no CLI11. Through a link, the system's other headers stay hidden from another compiler.
  find_path(cli11_folder CLI/CLI.hpp PATHS /usr/include)
  if(cli11_folder)
    find_path(fmt_folder fmt/format.h PATH_SUFFIXES cmeel.prefix/include ${in_site})
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/cli11)
    file(CREATE_LINK ${cli11_folder}/CLI ${PROJECT_BINARY_DIR}/cli11/CLI SYMBOLIC)
    set(command_headers ${PROJECT_BINARY_DIR}/cli11 ${fmt_folder})
  else()
    message(WARNING "CLI11 is not installed, so the package will lack the command")
  endif()
endif()
find_library(openblas_file scipy_openblas PATH_SUFFIXES scipy_openblas32/lib ${in_site})
find_package(nanobind CONFIG REQUIRED PATHS ${site_folders} PATH_SUFFIXES nanobind/cmake)

add_library(vicinal_numeric_dependencies INTERFACE)
target_include_directories(vicinal_numeric_dependencies SYSTEM INTERFACE ${eigen_folder} ${json_folder})
target_compile_definitions(vicinal_numeric_dependencies INTERFACE VICINAL_SCIPY_OPENBLAS)
target_link_libraries(vicinal_numeric_dependencies INTERFACE ${openblas_file})

# The wheel carries its own OpenBLAS, whose thread count is then not NumPy's.
cmake_path(GET openblas_file PARENT_PATH openblas_folder)
file(GLOB openblas_libraries ${openblas_folder}/*.so* ${openblas_folder}/*.dylib)
file(GLOB_RECURSE openblas_licence ${openblas_folder}/../../scipy_openblas32-*.dist-info/LICENSE*)
install(FILES ${openblas_libraries} ${openblas_licence} DESTINATION vicinal/openblas)
