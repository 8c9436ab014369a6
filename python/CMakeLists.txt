nanobind_add_module(_core bindings.cpp decoders.cpp experiments.cpp reading.cpp)
target_link_libraries(_core PRIVATE vicinal_core)
set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN/openblas)
target_link_options(_core PRIVATE LINKER:--disable-new-dtags) # the path then serves OpenBLAS's own libraries too
install(TARGETS _core DESTINATION vicinal)
