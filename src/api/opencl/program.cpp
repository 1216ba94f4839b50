#include "api/opencl/program.hpp"

#include "api/opencl/entry.hpp"

#include <cstring>

namespace cw::opencl {
namespace {

cl_program createWithSource(Context& context, Array<const char*> list, const std::size_t* lengths) {
  std::string source;
  for (std::size_t i = 0; const char* string : list.nonEmptyItems()) {
    require(string, CL_INVALID_VALUE);
    const std::size_t length = lengths ? lengths[i++] : 0;
    std::string_view part = length != 0 ? std::string_view(string, length) : string;
    // A length from sizeof counts the terminator.
    while (part.ends_with('\0'))
      part.remove_suffix(1);
    source += part;
  }
  return make<Program>(context, std::move(source))->share();
}

cl_program createWithSpirv(Context& context, const void* bytes, std::size_t size) {
  require(bytes && size != 0, CL_INVALID_VALUE);
  const std::string module(static_cast<const char*>(bytes), size);
  require(statusOf([&] { frontend::spirv::validate(asBytes(module), "<SPIR-V>"); }) == CL_SUCCESS,
          CL_INVALID_VALUE);
  return make<Program>(context, module, Program::Origin::Spirv)->share();
}

void setConstant(Program& program, cl_uint id, std::size_t size, const void* value) {
  require(program.origin() == Program::Origin::Spirv, CL_INVALID_PROGRAM);
  const std::vector<ir::ConstantInfo> all = program.readSpirv(ir::ProgramKind::Object).constants;
  const auto constant = std::ranges::find(all, id, &ir::ConstantInfo::id);
  require(constant != all.end(), CL_INVALID_SPEC_ID);
  require(value && size == constant->type.size, CL_INVALID_VALUE);
  std::uint64_t bits = 0;
  std::memcpy(&bits, value, size);
  program.setConstant(id, bits);
}

cl_program createWithBinaries(Context& context, Array<cl_device_id> handles,
                              const std::size_t* lengths, const unsigned char** contents,
                              cl_int* statuses) {
  Devices devices = selectDevices(handles.nonEmptyItems(), context.devices());
  require(lengths && contents, CL_INVALID_VALUE);
  std::vector<Binary> binaries;
  cl_int failure = CL_SUCCESS;
  for (std::size_t i = 0; i < devices.size(); ++i) {
    const cl_int status = statusOf([&] {
      require(lengths[i] != 0 && contents[i], CL_INVALID_VALUE);
      const ByteView bytes = std::as_bytes(std::span(contents[i], lengths[i]));
      binaries.push_back(std::make_shared<ir::Program>(ir::deserialise(bytes)));
    });
    if (statuses)
      statuses[i] = status;
    if (failure == CL_SUCCESS)
      failure = status;
  }
  require(failure == CL_SUCCESS, failure);
  return make<Program>(context, std::move(devices), binaries)->share();
}

/// No device has any, so every name is wrong.
cl_program createWithBuiltInKernels(Context& context, Array<cl_device_id> handles,
                                    const char* /*names*/) {
  selectDevices(handles.nonEmptyItems(), context.devices());
  fail(CL_INVALID_VALUE);
}

Bytes serialised(const Program& program, const Device& device) {
  const Binary binary = program.buildFor(device).binary;
  return binary ? ir::serialise(*binary) : Bytes();
}

Answer binarySizes(const Program& program) {
  std::vector<std::size_t> sizes;
  for (const Device* device : program.devices())
    sizes.push_back(serialised(program, *device).size());
  return Answer::array(sizes);
}

/// This query alone reads its result: the pointers to where the binaries should go.
Answer copyBinaries(const Program& program, std::size_t capacity, void* value) {
  std::vector<std::byte*> targets(program.devices().size());
  if (value && capacity >= std::span(targets).size_bytes())
    std::copy_n(static_cast<std::byte**>(value), targets.size(), targets.begin());
  for (std::size_t i = 0; i < targets.size(); ++i)
    if (targets[i])
      std::ranges::copy(serialised(program, *program.devices()[i]), targets[i]);
  return Answer::array(targets);
}

Answer describe(const Program& program, cl_program_info name) {
  const bool isSpirv = program.origin() == Program::Origin::Spirv;
  // clang-format off
  switch (name) {
  case CL_PROGRAM_REFERENCE_COUNT: return program.referenceCount();
  case CL_PROGRAM_CONTEXT:         return program.context().handle();
  case CL_PROGRAM_NUM_DEVICES:     return static_cast<cl_uint>(program.devices().size());
  case CL_PROGRAM_DEVICES:         return Answer::array(handlesOf(program.devices()));
  case CL_PROGRAM_SOURCE:          return isSpirv ? "" : program.source();
  case CL_PROGRAM_IL:              return isSpirv ? Answer::array(program.source()) : Answer();
  case CL_PROGRAM_BINARY_SIZES:    return binarySizes(program);
  case CL_PROGRAM_NUM_KERNELS:     return program.executable()->kernels.size();
  case CL_PROGRAM_KERNEL_NAMES:    return joinNames(program.executable()->kernels, ';');
  case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
  case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: std::ignore = program.executable(); return false;
  }
  // clang-format on
  fail(CL_INVALID_VALUE);
}

void getProgramInfo(Program& program, cl_program_info name, std::size_t capacity, void* value,
                    std::size_t* size) {
  const Answer answer = name == CL_PROGRAM_BINARIES ? copyBinaries(program, capacity, value)
                                                    : describe(program, name);
  answer.deliver(capacity, value, size);
}

cl_program_binary_type typeOf(const Binary& binary) {
  if (!binary)
    return CL_PROGRAM_BINARY_TYPE_NONE;
  switch (binary->kind) {
  case ir::ProgramKind::Object:
    return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
  case ir::ProgramKind::Library:
    return CL_PROGRAM_BINARY_TYPE_LIBRARY;
  case ir::ProgramKind::Executable:
    break;
  }
  return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

Answer getBuildInfo(Program& program, Device& device, cl_program_build_info name) {
  const Build build = program.buildFor(device);
  // clang-format off
  switch (name) {
  case CL_PROGRAM_BUILD_STATUS:                     return build.status;
  case CL_PROGRAM_BUILD_OPTIONS:                    return build.options;
  case CL_PROGRAM_BUILD_LOG:                        return build.log;
  case CL_PROGRAM_BINARY_TYPE:                      return typeOf(build.binary);
  case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: return build.binary ? build.binary->variables.size : 0;
  }
  // clang-format on
  fail(CL_INVALID_VALUE);
}

} // namespace

Program::Program(Context& context, std::string source, Origin origin)
    : context_(context), devices_(context.devices()), origin_(origin), source_(std::move(source)) {}

Program::Program(Context& context, Devices devices, std::span<const Binary> binaries)
    : context_(context), devices_(std::move(devices)), origin_(Origin::Binaries) {
  for (std::size_t i = 0; i < builds_.size(); ++i)
    builds_[i].binary = binaries[i];
}

Program::Program(Context& context, Devices devices)
    : context_(context), devices_(std::move(devices)), origin_(Origin::Link) {}

frontend::spirv::Shader Program::readSpirv(ir::ProgramKind kind) const {
  frontend::spirv::Options options{.name = "<SPIR-V>", .kind = kind};
  options.constantBits = (std::scoped_lock(mutex_), decltype(constants_)(constants_));
  return frontend::spirv::read(frontend::spirv::validate(asBytes(source_), options.name), options);
}

void Program::setConstant(cl_uint id, std::uint64_t bits) {
  const std::scoped_lock lock(mutex_);
  constants_[id] = bits;
}

Build Program::buildFor(const Device& device) const {
  const std::scoped_lock lock(mutex_);
  return builds_[indexOf(devices_, device)];
}

Binary Program::executable() const {
  const std::scoped_lock lock(mutex_);
  for (const Build& build : builds_)
    if (build.executable)
      return build.binary;
  fail(CL_INVALID_PROGRAM_EXECUTABLE);
}

bool Program::describesArguments() const {
  const std::scoped_lock lock(mutex_);
  return origin_ != Origin::Source || std::ranges::any_of(builds_, [](const Build& build) {
           return build.executable &&
                  build.options.find("-cl-kernel-arg-info") != std::string::npos;
         });
}

void Program::rebuild(const Devices& devices, const Step& step) {
  std::unique_lock lock(mutex_);
  std::vector<std::size_t> indices;
  for (const Device* device : devices) {
    indices.push_back(indexOf(devices_, *device));
    require(attachment_.expired() && builds_[indices.back()].status != CL_BUILD_IN_PROGRESS,
            CL_INVALID_OPERATION);
  }
  for (const std::size_t index : indices)
    builds_[index] = {.status = CL_BUILD_IN_PROGRESS, .binary = builds_[index].binary};
  for (const std::size_t index : indices) {
    const Binary previous = builds_[index].binary;
    lock.unlock();
    Build build = step(*devices_[index], previous);
    lock.lock();
    builds_[index] = std::move(build);
  }
}

std::shared_ptr<Program> Program::attach() {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Program> attachment = attachment_.lock();
  if (!attachment)
    attachment_ = attachment = {std::make_shared<Ref<Program>>(*this), this};
  return attachment;
}

void addProgramCalls(cl_icd_dispatch& table) {
  table.clCreateProgramWithSource = entry<createWithSource>;
  table.clCreateProgramWithIL = entry<createWithSpirv>;
  table.clSetProgramSpecializationConstant = entry<setConstant>;
  table.clCreateProgramWithBinary = entry<createWithBinaries>;
  table.clCreateProgramWithBuiltInKernels = entry<createWithBuiltInKernels>;
  table.clRetainProgram = entry<retain<Program>>;
  table.clReleaseProgram = entry<release<Program>>;
  table.clGetProgramInfo = entry<getProgramInfo>;
  table.clGetProgramBuildInfo = entry<getBuildInfo>;
}

} // namespace cw::opencl
