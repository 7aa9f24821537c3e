// Preloaded under AddressSanitizer, which can tell Open MPI's leaks from ours only while its plug-ins are
// loaded.
extern "C" int dlclose(void* /*library*/) { return 0; }
