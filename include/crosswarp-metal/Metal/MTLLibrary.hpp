#pragma once

#include "MTLResources.hpp"

// NOLINTBEGIN(readability-identifier-naming): metal-cpp's own.
namespace MTL {

class CompileOptions : public NS::Allocated<CompileOptions> {
  MTL_OBJECT_PROPERTY(NS::Dictionary, preprocessorMacros, setPreprocessorMacros)
  MTL_PROPERTY(LanguageVersion, languageVersion, setLanguageVersion, LanguageVersion3_2)
  MTL_PROPERTY(MathMode, mathMode, setMathMode, MathModeFast)
  MTL_PROPERTY(MathFloatingPointFunctions, mathFloatingPointFunctions,
               setMathFloatingPointFunctions, MathFloatingPointFunctionsFast)
  MTL_PROPERTY(LibraryOptimizationLevel, optimizationLevel, setOptimizationLevel,
               LibraryOptimizationLevelDefault)
  MTL_PROPERTY(bool, preserveInvariance, setPreserveInvariance, false)
  MTL_PROPERTY(bool, enableLogging, setEnableLogging, false)
  bool fastMathEnabled() const { return mathMode_ != MathModeSafe; }
  void setFastMathEnabled(bool isFast) { mathMode_ = isFast ? MathModeFast : MathModeSafe; }
};

class FunctionConstantValues : public NS::Referencing<FunctionConstantValues> {
public:
  static FunctionConstantValues* alloc();
  FunctionConstantValues* init() { return this; }
  FunctionConstantValues* copy() const;
  void setConstantValue(const void* value, DataType type, NS::UInteger index);
  void setConstantValue(const void* value, DataType type, const NS::String* name);
  template <class Index, class = std::enable_if_t<std::is_integral_v<Index>>>
  void setConstantValue(const void* value, DataType type, Index index) {
    setConstantValue(value, type, static_cast<NS::UInteger>(index));
  }
  void setConstantValues(const void* values, DataType type, NS::Range indices);
  void reset();
};

class FunctionDescriptor : public NS::Allocated<FunctionDescriptor> {
  MTL_OBJECT_PROPERTY(NS::String, name, setName)
  MTL_OBJECT_PROPERTY(NS::String, specializedName, setSpecializedName)
  MTL_OBJECT_PROPERTY(FunctionConstantValues, constantValues, setConstantValues)
  static FunctionDescriptor* functionDescriptor() { return alloc()->autorelease(); }
};

/// Writes the members of an argument buffer, by their `[[id]]`.
class ArgumentEncoder : public NS::Referencing<ArgumentEncoder, DeviceObject> {
public:
  NS::UInteger encodedLength() const;
  NS::UInteger alignment() const;
  void setArgumentBuffer(const Buffer* buffer, NS::UInteger offset, NS::UInteger element = 0);
  void* constantData(NS::UInteger id);
  void setBuffer(const Buffer* buffer, NS::UInteger offset, NS::UInteger id);
  void setTexture(const Texture* texture, NS::UInteger id);
  void setSamplerState(const SamplerState* sampler, NS::UInteger id);
  void setBuffers(const Buffer* const buffers[], const NS::UInteger offsets[], NS::Range ids) {
    for (NS::UInteger at = 0; at < ids.length; ++at)
      setBuffer(buffers[at], offsets[at], ids.location + at);
  }
  void setTextures(const Texture* const textures[], NS::Range ids) {
    for (NS::UInteger at = 0; at < ids.length; ++at)
      setTexture(textures[at], ids.location + at);
  }
};

class Function : public NS::Referencing<Function, DeviceObject> {
public:
  NS::String* name() const;
  FunctionType functionType() const { return FunctionTypeKernel; }
  ArgumentEncoder* newArgumentEncoder(NS::UInteger bufferIndex);
};

class Library : public NS::Referencing<Library, DeviceObject> {
public:
  NS::Array* functionNames() const;
  Function* newFunction(const NS::String* name);
  Function* newFunction(const NS::String* name, const FunctionConstantValues* values,
                        NS::Error** error);
  Function* newFunction(const FunctionDescriptor* descriptor, NS::Error** error) {
    return newFunction(descriptor->name(), descriptor->constantValues(), error);
  }
};

class ComputePipelineDescriptor : public NS::Allocated<ComputePipelineDescriptor, Labelled> {
  MTL_OBJECT_PROPERTY(Function, computeFunction, setComputeFunction)
  MTL_PROPERTY(NS::UInteger, maxTotalThreadsPerThreadgroup, setMaxTotalThreadsPerThreadgroup, 0)
  MTL_PROPERTY(bool, threadGroupSizeIsMultipleOfThreadExecutionWidth,
               setThreadGroupSizeIsMultipleOfThreadExecutionWidth, false)
};

class ComputePipelineState : public NS::Referencing<ComputePipelineState, DeviceObject> {
public:
  NS::UInteger maxTotalThreadsPerThreadgroup() const;
  NS::UInteger threadExecutionWidth() const { return 32; }
  NS::UInteger staticThreadgroupMemoryLength() const;
};

} // namespace MTL
// NOLINTEND(readability-identifier-naming)
