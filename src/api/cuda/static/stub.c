/* libcudart_static.a. Each of its functions jumps to the shared runtime, which it opens as the
   program starts. So a program that another compiler links needs no run path. */
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

/* The path by which the program included cuda_runtime_api.h. */
__attribute__((weak, visibility("hidden"))) extern const char __crosswarpHeader[];

#if defined(__x86_64__)
#define JUMP(target) "jmp *" target "(%rip)\n"
#else
#define JUMP(target) "adrp x16, " target "\nldr x16, [x16, :lo12:" target "]\nbr x16\n"
#endif

#define CALL(name)                                                                                 \
  __attribute__((used)) static void* name##Target;                                                 \
  __asm__(".text\n.globl " #name "\n.hidden " #name "\n.type " #name ", %function\n" #name         \
          ":\n" JUMP(#name "Target"));
#include "calls.def"
#undef CALL

static long insufficientDriver(void) {
  return 35;
}

static const char* explanation(void) {
  return "Crosswarp's CUDA runtime was not found";
}

__attribute__((constructor(101))) static void openRuntime(void) {
  const char* slash = __crosswarpHeader ? strrchr(__crosswarpHeader, '/') : NULL;
  char path[4096] = "";
  if (slash)
    snprintf(path, sizeof path, "%.*s/../lib64/" RUNTIME, (int)(slash - __crosswarpHeader),
             __crosswarpHeader);
  void* runtime = slash ? dlopen(path, RTLD_LAZY) : NULL;
  if (!runtime && !(runtime = dlopen(RUNTIME, RTLD_LAZY)))
    fprintf(stderr, "crosswarp: %s; run the program under `crosswarp exec`\n", dlerror());
#define CALL(name) name##Target = runtime ? dlsym(runtime, #name) : (void*)insufficientDriver;
#include "calls.def"
  if (!runtime)
    cudaGetErrorNameTarget = cudaGetErrorStringTarget = (void*)explanation;
}
