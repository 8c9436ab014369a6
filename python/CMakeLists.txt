# From Python 3.12 on, one wheel serves every later version.
nanobind_add_module(_core STABLE_ABI bindings.cpp decoders.cpp reading.cpp)
set_target_properties(_core PROPERTIES UNITY_BUILD ON)
target_link_libraries(_core PRIVATE vicinal_core)
if(APPLE)
  set_target_properties(_core PROPERTIES INSTALL_RPATH @loader_path/openblas)
else()
  set_target_properties(_core PROPERTIES INSTALL_RPATH $ORIGIN/openblas)
  target_link_options(_core PRIVATE LINKER:--disable-new-dtags) # the path then serves OpenBLAS's own libraries too
endif()
install(TARGETS _core DESTINATION vicinal)
