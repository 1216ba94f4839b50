// The core's worker and compiler threads may still be running when the host calls exit(). So that
// they never meet a destroyed object, ours or LLVM's, the linker sends every registration of a
// static destructor here. What must happen at exit uses [[gnu::destructor]].

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the linker's name
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/,
                                   void* /*library*/) {
  return 0;
}
