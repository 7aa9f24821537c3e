# kernels.ptx is generated from kernels.cu by ./dev generate, so that a build needs no GPU compiler.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels.ptx)
file(READ kernels.ptx ptx)
file(CONFIGURE OUTPUT kernels_ptx.inc CONTENT "R\"ptx(@ptx@)ptx\"\n" @ONLY)

target_sources(haloport_objects PRIVATE context.cpp driver.cpp kernel.cpp memory.cpp)
target_include_directories(haloport_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(haloport_objects PUBLIC ${CMAKE_DL_LIBS})
