# What the core leaves to libraries.
if(VICINAL_PORT)
  add_library(vicinal_system ALIAS vicinal_no_decoders)
  set_source_files_properties(cpp/frame_test.cpp PROPERTIES HEADER_FILE_ONLY ON) # reading needs real decoders
else()
  find_package(GTest REQUIRED)
endif()

add_executable(vicinal_tests)
add_folders(vicinal_tests cpp)
target_link_libraries(vicinal_tests PRIVATE vicinal_c_api vicinal_core vicinal_system GTest::gmock GTest::gtest_main)
target_compile_options(vicinal_tests PRIVATE -O0) # the time goes into compiling, not running
add_test(NAME cpp COMMAND vicinal_tests --gtest_brief=1)
set_tests_properties(cpp PROPERTIES ENVIRONMENT OPENBLAS_NUM_THREADS=1)

enable_language(C)
add_executable(vicinal_c_example ../examples/c/inspect.c)
target_link_libraries(vicinal_c_example PRIVATE vicinal::runtime)
set_target_properties(vicinal_c_example PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(vicinal_tests vicinal_c_example)
add_test(NAME c COMMAND vicinal_c_example)
set_tests_properties(c PROPERTIES PASS_REGULAR_EXPRESSION "^faulty[\r\n]+around 2[3-5],(8|9|10)[\r\n]+$")

add_executable(vicinal_labels EXCLUDE_FROM_ALL port/labels.cpp)
target_link_libraries(vicinal_labels PRIVATE vicinal_core vicinal_system)

if(VICINAL_FUZZ)
  add_executable(vicinal_fuzz fuzz/fuzz.cpp)
  target_link_libraries(vicinal_fuzz PRIVATE vicinal_core vicinal_system)
  target_link_options(vicinal_fuzz PRIVATE -fsanitize=fuzzer)
endif()
