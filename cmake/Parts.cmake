# Optional parts: each is on when its packages are found, and configuring says which are.

option(HALOPORT_REQUIRE_PARTS "Fail, instead of leaving a part out, when its packages are missing" OFF)

function(haloport_report part state)
  message(STATUS "Haloport: ${part}: ${state}")
endfunction()

# A macro, so that what find_package sets reaches the caller.
macro(haloport_part variable part)
  set(haloport_missing "")
  foreach(package ${ARGN})
    find_package(${package} QUIET)
    if(NOT ${package}_FOUND)
      list(APPEND haloport_missing ${package})
    endif()
  endforeach()
  list(JOIN haloport_missing ", " haloport_missing)
  if(NOT haloport_missing)
    set(${variable} ON)
    haloport_report("${part}" "on")
  elseif(HALOPORT_REQUIRE_PARTS)
    message(FATAL_ERROR "Haloport: ${part}: missing ${haloport_missing}")
  else()
    set(${variable} OFF)
    haloport_report("${part}" "off (needs ${haloport_missing})")
  endif()
endmacro()
