/* NVTX's annotations, which do what NVIDIA's do when no profiler is attached: nothing. */
#pragma once

#include <stdint.h>

/* clang-format off */
#define NVTX_VERSION 3
#define NVTX_NO_PUSH_POP_TRACKING (-2)
#define NVTX_EVENT_ATTRIB_STRUCT_SIZE ((uint16_t)sizeof(nvtxEventAttributes_t))
enum { NVTX_COLOR_UNKNOWN = 0, NVTX_COLOR_ARGB = 1, NVTX_MESSAGE_TYPE_ASCII = 1 };

typedef uint64_t nvtxRangeId_t;
typedef struct nvtxEventAttributes_v2 {
  uint16_t version, size;
  uint32_t category;
  int32_t colorType;
  uint32_t color;
  int32_t payloadType, reserved0;
  union { uint64_t ullValue; int64_t llValue; double dValue; } payload;
  int32_t messageType;
  union { const char* ascii; } message;
} nvtxEventAttributes_t;

#define __CW_NVTX(Result, name, Parameter, result)                                                 \
  static __inline__ Result name(Parameter unused) { (void)unused; return result; }
__CW_NVTX(void, nvtxMarkA, const char*, )
__CW_NVTX(void, nvtxMarkEx, const nvtxEventAttributes_t*, )
__CW_NVTX(int, nvtxRangePushA, const char*, NVTX_NO_PUSH_POP_TRACKING)
__CW_NVTX(int, nvtxRangePushEx, const nvtxEventAttributes_t*, NVTX_NO_PUSH_POP_TRACKING)
__CW_NVTX(nvtxRangeId_t, nvtxRangeStartA, const char*, 0)
__CW_NVTX(nvtxRangeId_t, nvtxRangeStartEx, const nvtxEventAttributes_t*, 0)
__CW_NVTX(void, nvtxRangeEnd, nvtxRangeId_t, )
static __inline__ int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxNameOsThreadA(thread, name) ((void)(thread), (void)(name))
#define nvtxNameCudaStreamA(stream, name) ((void)(stream), (void)(name))
#define nvtxNameCudaEventA(event, name) ((void)(event), (void)(name))
/* clang-format on */
