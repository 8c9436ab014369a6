# The command, but for its main. It leaves the decoding of files to the program or to Python.
add_library(vicinal_front STATIC)
add_folders(vicinal_front cli)
add_folders(vicinal_front src/tools/experiments src/tools/output)
target_include_directories(vicinal_front PRIVATE include src PUBLIC cli)
target_compile_definitions(vicinal_front PRIVATE FMT_HEADER_ONLY)
target_link_libraries(vicinal_front PRIVATE vicinal_numeric_dependencies)
target_compile_options(vicinal_front PRIVATE $<$<CONFIG:Release>:-O1>) # nothing hot, and slow to compile
foreach(text src/tools/experiments/experiments.json cli/app/app.html cli/app/app_work.js cli/app/app_view.js)
  embed_text(vicinal_front ${PROJECT_SOURCE_DIR}/${text})
endforeach()
