# The flags with which the Fortran module is compiled.

# Its arguments are default integers, so it must be compiled with the size that its users have.
# CMAKE_Fortran_FLAGS reach it anyway; this brings it a flag that is set on their targets.

# Appends the targets in `folder` and below that compile something and link haloport::fortran.
function(haloport_fortran_users variable folder)
  get_directory_property(targets DIRECTORY "${folder}" BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(libraries ${target} LINK_LIBRARIES)
    if("haloport::fortran" IN_LIST libraries)
      list(APPEND ${variable} ${target})
    endif()
  endforeach()
  get_directory_property(folders DIRECTORY "${folder}" SUBDIRECTORIES)
  foreach(below IN LISTS folders)
    haloport_fortran_users(${variable} "${below}")
  endforeach()
  set(${variable} ${${variable}} PARENT_SCOPE)
endfunction()

# There is one module for all its users, so it takes the flag only if they all have it.
function(haloport_take_integer_size)
  set(users "")
  haloport_fortran_users(users "${CMAKE_SOURCE_DIR}")
  set(all_have_it 1)
  set(flag "")
  foreach(target IN LISTS users)
    get_target_property(flags ${target} COMPILE_FLAGS)
    string(REGEX MATCHALL "-[-a-z0-9]+" flags "${flags}")
    set(options "$<TARGET_PROPERTY:${target},COMPILE_OPTIONS>;${flags}")
    set(flag "$<FILTER:${options},INCLUDE,^-(fdefault-integer-8|i8)$>")
    string(APPEND all_have_it ",$<BOOL:${flag}>")
  endforeach()
  target_compile_options(haloport_fortran PRIVATE "$<$<AND:${all_have_it}>:${flag}>")
endfunction()

# The flags of the target haloport_fortran, in this project or in a user's.
function(haloport_set_fortran_flags)
  target_compile_options(haloport_fortran PRIVATE $<$<Fortran_COMPILER_ID:GNU>:-fautomatic>)
  if(CMAKE_Fortran_COMPILER_ID STREQUAL LLVMFlang AND CMAKE_Fortran_COMPILER_VERSION VERSION_LESS 20)
    target_compile_options(haloport_fortran PRIVATE "SHELL:-mmlir -allow-assumed-rank")
  endif()
  # The users are known only at the end of the project.
  cmake_language(DEFER DIRECTORY "${CMAKE_SOURCE_DIR}" CALL haloport_take_integer_size)
endfunction()
