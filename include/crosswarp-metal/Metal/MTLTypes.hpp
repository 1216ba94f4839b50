#pragma once

#include <Foundation/Foundation.hpp>

#include <memory>

// NOLINTBEGIN(readability-identifier-naming, performance-enum-size): metal-cpp's own.

/// A getter and a setter, in a descriptor.
#define MTL_PROPERTY(Type, name, setter, initial)                                                  \
private:                                                                                           \
  Type name##_ = initial;                                                                          \
                                                                                                   \
public:                                                                                            \
  Type name() const {                                                                              \
    return name##_;                                                                                \
  }                                                                                                \
  void setter(Type value) {                                                                        \
    name##_ = value;                                                                               \
  }

/// The same for an object, which the descriptor retains.
#define MTL_OBJECT_PROPERTY(Type, name, setter)                                                    \
private:                                                                                           \
  NS::SharedPtr<Type> name##_;                                                                     \
                                                                                                   \
public:                                                                                            \
  Type* name() const {                                                                             \
    return name##_.get();                                                                          \
  }                                                                                                \
  void setter(const Type* value) {                                                                 \
    name##_ = NS::RetainPtr(const_cast<Type*>(value));                                             \
  }

namespace MTL {

class Device;

class Labelled : public NS::Object {
  MTL_OBJECT_PROPERTY(NS::String, label, setLabel)
};

/// What a device makes. Devices live until the process ends.
class DeviceObject : public Labelled {
public:
  Device* device() const { return device_; }

protected:
  Device* device_ = nullptr;
};

struct Size {
  Size() = default;
  Size(NS::UInteger w, NS::UInteger h, NS::UInteger d) : width(w), height(h), depth(d) {}
  static Size Make(NS::UInteger w, NS::UInteger h, NS::UInteger d) { return {w, h, d}; }

  NS::UInteger width, height, depth;
};

struct Origin {
  Origin() = default;
  Origin(NS::UInteger atX, NS::UInteger atY, NS::UInteger atZ) : x(atX), y(atY), z(atZ) {}
  static Origin Make(NS::UInteger x, NS::UInteger y, NS::UInteger z) { return {x, y, z}; }

  NS::UInteger x, y, z;
};

struct Region {
  using N = NS::UInteger;
  Region() = default;
  Region(Origin first, Size extent) : origin(first), size(extent) {}
  Region(N x, N w) : Region(x, 0, w, 1) {}
  Region(N x, N y, N w, N h) : Region(x, y, 0, w, h, 1) {}
  Region(N x, N y, N z, N w, N h, N d) : origin(x, y, z), size(w, h, d) {}
  static Region Make1D(N x, N w) { return {x, w}; }
  static Region Make2D(N x, N y, N w, N h) { return {x, y, w, h}; }
  static Region Make3D(N x, N y, N z, N w, N h, N d) { return {x, y, z, w, h, d}; }

  Origin origin;
  Size size;
};

struct ResourceID {
  std::uint64_t _impl;
};

struct SizeAndAlign {
  NS::UInteger size, align;
};

struct DispatchThreadgroupsIndirectArguments {
  std::uint32_t threadgroupsPerGrid[3];
};

using GPUAddress = std::uint64_t;

// clang-format off
enum StorageMode : NS::UInteger {
  StorageModeShared, StorageModeManaged, StorageModePrivate, StorageModeMemoryless
};
enum CPUCacheMode : NS::UInteger { CPUCacheModeDefaultCache, CPUCacheModeWriteCombined };
enum HazardTrackingMode : NS::UInteger {
  HazardTrackingModeDefault, HazardTrackingModeUntracked, HazardTrackingModeTracked
};
enum PurgeableState : NS::UInteger {
  PurgeableStateKeepCurrent = 1, PurgeableStateNonVolatile, PurgeableStateVolatile,
      PurgeableStateEmpty
};

using ResourceOptions = NS::UInteger;
enum : ResourceOptions {
  ResourceCPUCacheModeDefaultCache = 0, ResourceCPUCacheModeWriteCombined = 1,
  ResourceOptionCPUCacheModeDefault = 0, ResourceOptionCPUCacheModeWriteCombined = 1,
  ResourceStorageModeShared = 0, ResourceStorageModeManaged = 16, ResourceStorageModePrivate = 32,
  ResourceStorageModeMemoryless = 48, ResourceHazardTrackingModeDefault = 0,
  ResourceHazardTrackingModeUntracked = 256, ResourceHazardTrackingModeTracked = 512
};
using ResourceUsage = NS::UInteger;
enum : ResourceUsage { ResourceUsageRead = 1, ResourceUsageWrite = 2, ResourceUsageSample = 4 };
using BarrierScope = NS::UInteger;
enum : BarrierScope { BarrierScopeBuffers = 1, BarrierScopeTextures = 2 };
using TextureUsage = NS::UInteger;
enum : TextureUsage {
  TextureUsageUnknown = 0, TextureUsageShaderRead = 1, TextureUsageShaderWrite = 2,
  TextureUsageRenderTarget = 4, TextureUsagePixelFormatView = 16, TextureUsageShaderAtomic = 32
};
using PipelineOption = NS::UInteger;
enum : PipelineOption { PipelineOptionNone = 0 };

enum PixelFormat : NS::UInteger {
  PixelFormatInvalid = 0,
#define MTL_FORMAT(name, value, channels, fields, encoding) PixelFormat##name = (value),
#include "MTLPixelFormats.def"
};
enum TextureType : NS::UInteger {
  TextureType1D, TextureType1DArray, TextureType2D, TextureType2DArray, TextureTypeCube = 5,
  TextureTypeCubeArray, TextureType3D, TextureTypeTextureBuffer = 9
};
enum SamplerMinMagFilter : NS::UInteger { SamplerMinMagFilterNearest, SamplerMinMagFilterLinear };
enum SamplerMipFilter : NS::UInteger {
  SamplerMipFilterNotMipmapped, SamplerMipFilterNearest, SamplerMipFilterLinear
};
enum SamplerAddressMode : NS::UInteger {
  SamplerAddressModeClampToEdge, SamplerAddressModeMirrorClampToEdge, SamplerAddressModeRepeat,
  SamplerAddressModeMirrorRepeat, SamplerAddressModeClampToZero,
      SamplerAddressModeClampToBorderColor
};
enum SamplerBorderColor : NS::UInteger {
  SamplerBorderColorTransparentBlack, SamplerBorderColorOpaqueBlack, SamplerBorderColorOpaqueWhite
};
enum CompareFunction : NS::UInteger {
  CompareFunctionNever, CompareFunctionLess, CompareFunctionEqual, CompareFunctionLessEqual,
  CompareFunctionGreater, CompareFunctionNotEqual, CompareFunctionGreaterEqual,
      CompareFunctionAlways
};

#define MTL_DATA_TYPE(name, value)                                                                 \
  DataType##name = (value), DataType##name##2, DataType##name##3, DataType##name##4
enum DataType : NS::UInteger {
  MTL_DATA_TYPE(Float, 3), MTL_DATA_TYPE(Half, 16), MTL_DATA_TYPE(Int, 29), MTL_DATA_TYPE(UInt, 33),
  MTL_DATA_TYPE(Short, 37), MTL_DATA_TYPE(UShort, 41), MTL_DATA_TYPE(Char, 45),
  MTL_DATA_TYPE(UChar, 49), MTL_DATA_TYPE(Bool, 53), MTL_DATA_TYPE(Long, 81),
  MTL_DATA_TYPE(ULong, 85), MTL_DATA_TYPE(BFloat, 121), DataTypeNone = 0
};
#undef MTL_DATA_TYPE

enum GPUFamily : NS::Integer {
  GPUFamilyApple1 = 1001, GPUFamilyApple2, GPUFamilyApple3, GPUFamilyApple4, GPUFamilyApple5,
  GPUFamilyApple6, GPUFamilyApple7, GPUFamilyApple8, GPUFamilyApple9, GPUFamilyApple10,
  GPUFamilyMac1 = 2001, GPUFamilyMac2, GPUFamilyCommon1 = 3001, GPUFamilyCommon2, GPUFamilyCommon3,
  GPUFamilyMetal3 = 5001, GPUFamilyMetal4
};
enum LanguageVersion : NS::UInteger {
  LanguageVersion1_1 = 0x10001, LanguageVersion1_2, LanguageVersion2_0 = 0x20000,
      LanguageVersion2_1,
  LanguageVersion2_2, LanguageVersion2_3, LanguageVersion2_4, LanguageVersion3_0 = 0x30000,
  LanguageVersion3_1, LanguageVersion3_2
};
enum MathMode : NS::Integer { MathModeSafe, MathModeRelaxed, MathModeFast };
enum MathFloatingPointFunctions : NS::Integer {
  MathFloatingPointFunctionsFast, MathFloatingPointFunctionsPrecise
};
enum LibraryOptimizationLevel : NS::Integer { LibraryOptimizationLevelDefault,
    LibraryOptimizationLevelSize };
enum FunctionType : NS::UInteger { FunctionTypeVertex = 1, FunctionTypeFragment,
    FunctionTypeKernel };
enum LibraryError : NS::UInteger {
  LibraryErrorUnsupported = 1, LibraryErrorInternal, LibraryErrorCompileFailure,
  LibraryErrorCompileWarning, LibraryErrorFunctionNotFound, LibraryErrorFileNotFound
};
enum CommandBufferStatus : NS::UInteger {
  CommandBufferStatusNotEnqueued, CommandBufferStatusEnqueued, CommandBufferStatusCommitted,
  CommandBufferStatusScheduled, CommandBufferStatusCompleted, CommandBufferStatusError
};
enum CommandBufferError : NS::UInteger {
  CommandBufferErrorNone, CommandBufferErrorInternal, CommandBufferErrorTimeout,
  CommandBufferErrorPageFault, CommandBufferErrorOutOfMemory = 8, CommandBufferErrorInvalidResource
};
enum DispatchType : NS::UInteger { DispatchTypeSerial, DispatchTypeConcurrent };
enum ArgumentBuffersTier : NS::UInteger { ArgumentBuffersTier1, ArgumentBuffersTier2 };
enum ReadWriteTextureTier : NS::UInteger {
  ReadWriteTextureTierNone, ReadWriteTextureTier1, ReadWriteTextureTier2
};
// clang-format on

} // namespace MTL
// NOLINTEND(readability-identifier-naming, performance-enum-size)
