find_package(GTest REQUIRED)

vicinal_sources(test_sources cpp)
add_executable(vicinal_tests ${test_sources})
target_link_libraries(vicinal_tests PRIVATE vicinal_core vicinal_data GTest::gmock GTest::gtest_main)
target_compile_definitions(vicinal_tests PRIVATE VICINAL_TESTS_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
target_compile_options(vicinal_tests PRIVATE -O0) # the time goes into compiling, not running
set_target_properties(vicinal_tests PROPERTIES UNITY_BUILD ON)
add_test(NAME cpp COMMAND vicinal_tests --gtest_brief=1)
set_tests_properties(cpp PROPERTIES ENVIRONMENT OPENBLAS_NUM_THREADS=1)
