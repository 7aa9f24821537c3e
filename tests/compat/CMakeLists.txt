add_subdirectory(reorder)
add_subdirectory(bridge)
