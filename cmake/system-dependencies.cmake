find_package(Eigen3 REQUIRED NO_MODULE)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(OPENBLAS REQUIRED IMPORTED_TARGET openblas)
pkg_check_modules(FORMATS REQUIRED IMPORTED_TARGET matio sndfile vips-cpp zlib libzip expat libcurl)
pkg_check_modules(HTTP REQUIRED IMPORTED_TARGET cpp-httplib)
pkg_check_modules(TEXT REQUIRED IMPORTED_TARGET libutf8proc libcrypto)

add_library(vicinal_numeric_dependencies INTERFACE)
target_link_libraries(vicinal_numeric_dependencies INTERFACE Eigen3::Eigen nlohmann_json::nlohmann_json PkgConfig::OPENBLAS)

add_library(vicinal_format_dependencies INTERFACE)
target_link_libraries(vicinal_format_dependencies INTERFACE PkgConfig::FORMATS PkgConfig::TEXT)

set(text_sources src/system/text.cpp)
set(text_libraries PkgConfig::TEXT)
