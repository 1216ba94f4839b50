// Libraries, functions and pipelines.
#include "api/metal/library.hpp"

#include "frontend/frontend.hpp"
#include "support/files.hpp"

#include <algorithm>
#include <variant>

namespace cw::metal {
namespace {

struct Library final : MTL::Library {
  Library(MTL::Device* device, std::shared_ptr<const ir::Program> code) : code(std::move(code)) {
    device_ = device;
  }

  std::shared_ptr<const ir::Program> code;
};

struct ConstantType {
  MTL::DataType first; ///< Those of its vectors follow.
  ir::ScalarKind scalar;
  unsigned bytes;
};

using enum ir::ScalarKind;
constexpr std::array<ConstantType, 12> kConstantTypes{{
    {MTL::DataTypeFloat, F32, 4},
    {MTL::DataTypeHalf, F16, 2},
    {MTL::DataTypeBFloat, BF16, 2},
    {MTL::DataTypeInt, I32, 4},
    {MTL::DataTypeUInt, U32, 4},
    {MTL::DataTypeShort, I16, 2},
    {MTL::DataTypeUShort, U16, 2},
    {MTL::DataTypeChar, I8, 1},
    {MTL::DataTypeUChar, U8, 1},
    {MTL::DataTypeLong, I64, 8},
    {MTL::DataTypeULong, U64, 8},
    {MTL::DataTypeBool, Bool, 1},
}};

struct ConstantValue {
  ConstantValue(const void* value, MTL::DataType type) {
    for (const ConstantType& each : kConstantTypes)
      if (value && type - each.first < 4) {
        scalar = each.scalar;
        count = type - each.first + 1;
        bytes = copyOf({static_cast<const std::byte*>(value), std::size_t{count} * each.bytes});
      }
  }

  ir::ScalarKind scalar = Bool;
  std::uint32_t count = 0; ///< 0 matches no constant.
  Bytes bytes;
};

struct ConstantValues final : MTL::FunctionConstantValues {
  std::map<std::variant<std::uint64_t, std::string>, ConstantValue> all;
};

std::map<std::uint32_t, Bytes> valuesFor(const ir::KernelInfo& kernel,
                                         const ConstantValues& values) {
  std::map<std::uint32_t, Bytes> found;
  for (const ir::ConstantInfo& constant : kernel.constants) {
    auto given = values.all.find(constant.name);
    if (given == values.all.end())
      given = values.all.find(std::uint64_t{constant.id});
    if (given == values.all.end())
      continue;
    const ConstantValue& value = given->second;
    const auto isReal = [](ir::ScalarKind scalar) { return scalar >= F16; };
    // Programs pass an int for a uint.
    if (value.count != constant.type.count ||
        isReal(value.scalar) != isReal(constant.type.scalar) ||
        value.bytes.size() / value.count != constant.type.size / std::bit_ceil(value.count))
      misuse("the value of function constant '{}' has the wrong type", constant.name);
    found[constant.id] = value.bytes;
  }
  return found;
}

MTL::Library* load(MTL::Device* device, const std::filesystem::path& file) {
  const Bytes bytes = readFile(file);
  const std::string advice =
      "Compile its source with `crosswarp compile FILE.metal -o FILE.metallib`.";
  if (asText(bytes).starts_with("MTLB") || asText(bytes).starts_with("\xCB\xFE\xBA\xBE"))
    throw Error(ErrorKind::Unsupported,
                fmt::format("'{}' was made by Apple's compiler, whose format "
                            "Crosswarp cannot read. {}",
                            file.string(), advice));
  try {
    auto code = std::make_shared<ir::Program>(ir::deserialise(bytes));
    if (code->kind != ir::ProgramKind::Library)
      throw Error(ErrorKind::InvalidBinary, "it is not a Metal library");
    return new Library(device, std::move(code));
  } catch (const Error& error) {
    throw Error(error.kind(), fmt::format("'{}': {}. {}", file.string(), error.what(), advice));
  }
}

std::vector<std::string> optionsOf(const MTL::CompileOptions& options) {
  std::vector<std::string> words{fmt::format("-std=metal{}.{}", options.languageVersion() >> 16,
                                             options.languageVersion() & 0xffff)};
  if (!options.fastMathEnabled() ||
      options.mathFloatingPointFunctions() == MTL::MathFloatingPointFunctionsPrecise)
    words.emplace_back("-fno-fast-math");
  const NS::Dictionary* macros = options.preprocessorMacros();
  for (NS::UInteger index = 0; macros && index < macros->count(); ++index) {
    const NS::Object* name = macros->allKeys()->object(index);
    words.push_back(fmt::format("-D{}={}", name->description()->utf8String(),
                                macros->object(name)->description()->utf8String()));
  }
  return words;
}

} // namespace

CW_OWN(Library, Library)
CW_OWN(FunctionConstantValues, ConstantValues)

Pipeline::Pipeline(Device& device, Function& function, std::uint64_t mostThreads)
    : function_(NS::RetainPtr(&function)) {
  device_ = &device;
  info_ = &kernel({}).compiledInfo();
  for (const ir::ConstantInfo& missing : info_->constants) {
    const std::string problem = fmt::format(
        "kernel '{}' reads function constant '{}', which has no value", info_->name, missing.name);
    if (!function.constants)
      misuse("{}: give newFunction some FunctionConstantValues", problem);
    reportFailure(std::runtime_error(problem + " and is taken as zero"), nullptr);
  }
  if (info_->staticLocalBytes > device.maxThreadgroupMemoryLength())
    misuse("kernel '{}' declares {} bytes of threadgroup memory, and the limit is {}", info_->name,
           info_->staticLocalBytes, device.maxThreadgroupMemoryLength());
  std::vector<std::uint64_t> limits =
      frontend::metal::numbersOfAttribute(*info_, "max_total_threads_per_threadgroup");
  limits.insert(limits.end(), {mostThreads == 0 ? kThreadgroupThreads : mostThreads,
                               kThreadgroupThreads, device.device.properties().maxGroupSize});
  mostThreads_ = std::ranges::min(limits);
}

runtime::Kernel Pipeline::kernel(const std::set<std::string>& values) {
  const std::scoped_lock lock(mutex_);
  if (!kernels_.contains(values)) {
    frontend::metal::Specialisation specialisation{.values = values};
    if (function_->constants)
      specialisation.constants = *function_->constants;
    const runtime::Program program(specialise(*function_->library, function_->info, specialisation),
                                   own(device_).device);
    kernels_.try_emplace(values, program, "");
  }
  return kernels_.at(values);
}

} // namespace cw::metal

namespace MTL {
using cw::metal::guarded;
using cw::metal::own;

Library* Device::newLibrary(const NS::String* source, const CompileOptions* options,
                            NS::Error** error) {
  return guarded(error, [&]() -> Library* {
    cw::frontend::Source input{cw::frontend::Dialect::Metal, source->utf8String(),
                               "program_source"};
    if (options)
      input.options = cw::metal::optionsOf(*options);
    const cw::frontend::Compiled compiled = compile(input, cw::ir::ProgramKind::Library);
    std::fputs(compiled.log.c_str(), stderr);
    return new cw::metal::Library(this, compiled.program);
  });
}

Library* Device::newLibrary(const NS::String* path, NS::Error** error) {
  return guarded(error, [&] { return cw::metal::load(this, path->utf8String()); });
}

Library* Device::newLibrary(const NS::URL* url, NS::Error** error) {
  return guarded(error,
                 [&] { return cw::metal::load(this, url ? url->fileSystemRepresentation() : ""); });
}

Library* Device::newDefaultLibrary() {
  return guarded(nullptr, [&] {
    const auto beside =
        std::filesystem::read_symlink("/proc/self/exe").replace_filename("default.metallib");
    return cw::metal::load(this, exists(beside) ? beside : beside.filename());
  });
}

NS::Array* Library::functionNames() const {
  return guarded(nullptr, [&] {
    NS::Array* names = NS::Array::array();
    for (const cw::ir::KernelInfo& kernel : own(this).code->kernels) {
      const NS::SharedPtr<NS::Object> name = cw::metal::stringOf(kernel.name);
      names->init(std::array{name.get()}.data(), 1);
    }
    return names;
  });
}

Function* Library::newFunction(const NS::String* name) {
  const cw::ir::KernelInfo* kernel =
      this ? own(this).code->findKernel(name->utf8String()) : nullptr;
  return kernel ? new cw::metal::Function(device_, own(this).code, *kernel) : nullptr;
}

Function* Library::newFunction(const NS::String* name, const FunctionConstantValues* values,
                               NS::Error** error) {
  const auto function = NS::TransferPtr(newFunction(name));
  if (!function && error)
    *error = (new NS::Error("MTLLibraryErrorDomain", LibraryErrorFunctionNotFound,
                            fmt::format("the library has no kernel '{}'", name->utf8String())))
                 ->autorelease();
  return !function ? nullptr : guarded(error, [&] {
    if (values)
      own(function.get()).constants = valuesFor(own(function.get()).info, own(values));
    return function->retain();
  });
}

NS::String* Function::name() const {
  return this ? own(this).kernelName.get() : nullptr;
}

FunctionConstantValues* FunctionConstantValues::alloc() {
  return new cw::metal::ConstantValues;
}

FunctionConstantValues* FunctionConstantValues::copy() const {
  FunctionConstantValues* other = alloc();
  own(other).all = own(this).all;
  return other;
}

void FunctionConstantValues::setConstantValue(const void* value, DataType type,
                                              NS::UInteger index) {
  own(this).all.insert_or_assign(index, cw::metal::ConstantValue(value, type));
}

void FunctionConstantValues::setConstantValue(const void* value, DataType type,
                                              const NS::String* name) {
  own(this).all.insert_or_assign(name->utf8String(), cw::metal::ConstantValue(value, type));
}

void FunctionConstantValues::setConstantValues(const void* values, DataType type,
                                               NS::Range indices) {
  const cw::metal::ConstantValue first(values, type);
  const std::size_t stride = std::bit_ceil(first.bytes.size());
  for (NS::UInteger at = 0; at < indices.length; ++at)
    setConstantValue(static_cast<const char*>(values) + at * stride, type, indices.location + at);
}

void FunctionConstantValues::reset() {
  own(this).all.clear();
}

ComputePipelineState* Device::newComputePipelineState(const Function* function, NS::Error** error) {
  return guarded(error, [&]() -> ComputePipelineState* {
    return new cw::metal::Pipeline(own(this), own(function), 0);
  });
}

ComputePipelineState* Device::newComputePipelineState(const ComputePipelineDescriptor* descriptor,
                                                      PipelineOption /*options*/,
                                                      std::nullptr_t /*reflection*/,
                                                      NS::Error** error) {
  return guarded(error, [&]() -> ComputePipelineState* {
    auto* pipeline = new cw::metal::Pipeline(own(this), own(descriptor->computeFunction()),
                                             descriptor->maxTotalThreadsPerThreadgroup());
    pipeline->setLabel(descriptor->label());
    return pipeline;
  });
}

NS::UInteger ComputePipelineState::maxTotalThreadsPerThreadgroup() const {
  return this ? own(this).mostThreads() : 0;
}

NS::UInteger ComputePipelineState::staticThreadgroupMemoryLength() const {
  return this ? own(this).info().staticLocalBytes : 0;
}

} // namespace MTL
