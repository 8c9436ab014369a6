cmake_minimum_required(VERSION 3.22)
project(inspect LANGUAGES C)

find_package(vicinal CONFIG REQUIRED)
add_executable(inspect inspect.c)
target_link_libraries(inspect PRIVATE vicinal::runtime)
