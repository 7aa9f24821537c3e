target_sources(haloport_objects PRIVATE profile.cpp report.cpp)
