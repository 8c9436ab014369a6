include(CMakePackageConfigHelpers)

set(package_dir ${CMAKE_INSTALL_LIBDIR}/cmake/vicinal)
install(TARGETS vicinal vicinal_runtime EXPORT vicinal INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS vicinal_command)
install(DIRECTORY include/vicinal TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)
install(DIRECTORY ${PROJECT_BINARY_DIR}/onnxruntime/ DESTINATION ${CMAKE_INSTALL_LIBDIR}/vicinal OPTIONAL)

# The library is shared and its headers are self-contained, so users need find nothing else.
install(EXPORT vicinal NAMESPACE vicinal:: FILE vicinal-config.cmake DESTINATION ${package_dir})
write_basic_package_version_file(vicinal-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/vicinal-config-version.cmake DESTINATION ${package_dir})

cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE headers_from_pc)
configure_file(cmake/vicinal-runtime.pc.in vicinal-runtime.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/vicinal-runtime.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Vicinal authors")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
