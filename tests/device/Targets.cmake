# The stand-in driver and the tests of device fields, for the test suite and for ./dev gpu.

set(device_tests_folder ${CMAKE_CURRENT_LIST_DIR})
cmake_path(GET device_tests_folder PARENT_PATH tests_folder)
set(library_source ${tests_folder}/../src)

set(translate ${device_tests_folder}/stand_in/translate_ptx.py ${library_source}/device/kernels.ptx)
add_custom_command(OUTPUT translated_ptx.cpp DEPENDS ${translate} COMMAND ${Python3_EXECUTABLE} ${translate} translated_ptx.cpp)
add_library(translated_ptx OBJECT translated_ptx.cpp)
target_compile_options(translated_ptx PRIVATE -w)
set_target_properties(translated_ptx PROPERTIES EXPORT_COMPILE_COMMANDS OFF POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)

add_library(stand_in_driver SHARED ${device_tests_folder}/stand_in/allocations.cpp ${device_tests_folder}/stand_in/driver.cpp)
target_link_libraries(stand_in_driver PRIVATE translated_ptx)
set(stand_in_folder ${CMAKE_BINARY_DIR}/stand_in)
set_target_properties(stand_in_driver PROPERTIES OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${stand_in_folder} CXX_VISIBILITY_PRESET hidden)

add_executable(device_tests ${device_tests_folder}/blocks_test.cpp ${device_tests_folder}/field_test.cpp ${device_tests_folder}/halo_test.cpp
                            ${device_tests_folder}/index_map_test.cpp ${device_tests_folder}/operations_test.cpp
                            ${device_tests_folder}/stand_in_test.cpp ${tests_folder}/support/ranks.cpp)
target_link_libraries(device_tests PRIVATE haloport GTest::gtest ${CMAKE_DL_LIBS})
target_compile_definitions(device_tests PRIVATE TEST_HDF5=$<BOOL:${HALOPORT_HDF5}> TEST_MANUAL="${tests_folder}/../docs")
add_dependencies(device_tests stand_in_driver)

foreach(target translated_ptx stand_in_driver device_tests)
  target_include_directories(${target} PRIVATE ${tests_folder} ${library_source})
  target_compile_features(${target} PRIVATE cxx_std_20)
endforeach()
