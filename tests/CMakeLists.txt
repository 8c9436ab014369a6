# What the core leaves to libraries.
if(VICINAL_PORT)
  add_library(vicinal_system OBJECT port/decoders.cpp)
  target_include_directories(vicinal_system PRIVATE ../include ../src)
  target_link_libraries(vicinal_system PRIVATE vicinal_numeric_dependencies)
  set_source_files_properties(cpp/frame_test.cpp PROPERTIES HEADER_FILE_ONLY ON) # reading needs real decoders
else()
  find_package(GTest REQUIRED)
endif()

add_executable(vicinal_tests)
add_folders(vicinal_tests cpp)
target_link_libraries(vicinal_tests PRIVATE vicinal_core vicinal_system GTest::gmock GTest::gtest_main)
target_compile_options(vicinal_tests PRIVATE -O0) # the time goes into compiling, not running
add_test(NAME cpp COMMAND vicinal_tests --gtest_brief=1)
set_tests_properties(cpp PROPERTIES ENVIRONMENT OPENBLAS_NUM_THREADS=1)

add_executable(vicinal_labels EXCLUDE_FROM_ALL port/labels.cpp)
target_link_libraries(vicinal_labels PRIVATE vicinal_core vicinal_system)

if(VICINAL_FUZZ)
  add_executable(vicinal_fuzz fuzz/fuzz.cpp)
  target_link_libraries(vicinal_fuzz PRIVATE vicinal_core vicinal_system)
  target_link_options(vicinal_fuzz PRIVATE -fsanitize=fuzzer)
endif()
