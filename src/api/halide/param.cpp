#include "api/halide/bridge.hpp"
#include "pipeline/codegen/abi.hpp"

namespace Halide {
using namespace Internal;

namespace {

std::string nameOr(const std::string& name, const char* prefix) {
  return name.empty() ? core::anonymousName(prefix) : core::uniqueName(name);
}

core::Parameter& definedParameter(const core::ParameterPtr& parameter) {
  if (!parameter)
    refuse("an undefined ImageParam is used");
  return *parameter;
}

core::Expr read(const core::ParameterPtr& buffer, core::Exprs args) {
  if (args.size() != buffer->dimensions.size())
    refuse("'", buffer->label, "' has ", buffer->dimensions.size(),
           " dimensions, but is read with ", args.size(), " arguments");
  for (core::Expr& arg : args)
    arg = core::coordinate(arg, buffer->label);
  return core::make(Op::Image, buffer->type, std::move(args), 0, buffer->name, buffer);
}

std::vector<Expr> whole(const core::ParameterPtr& buffer) {
  return {
      raised(core::make(Op::Image, definedParameter(buffer).type, {}, 0, buffer->name, buffer))};
}

} // namespace

std::shared_ptr<BufferContents> Internal::makeContents(const Runtime::Buffer<>& buffer,
                                                       const std::string& name) {
  return std::make_shared<BufferContents>(BufferContents{buffer, nameOr(name, "b")});
}

core::ParameterPtr Internal::parameterOf(const std::shared_ptr<BufferContents>& contents) {
  const Runtime::Buffer<>& buffer = contents->buffer;
  auto parameter = core::Parameter::create(contents->name, buffer.type(), buffer.dimensions());
  parameter->isConstant = true;
  parameter->buffer = {contents, contents->buffer.raw_buffer()};
  if (buffer.dimensions() > 0)
    parameter->dimensions[0].stride = buffer.stride(0);
  return parameter;
}

const halide_device_interface_t* get_device_interface_for_device_api(DeviceAPI /*api*/,
                                                                     const Target& /*target*/,
                                                                     const char* /*caller*/) {
  return core::deviceInterfaceV1();
}

Argument::Argument(core::ParameterPtr from)
    : name(definedParameter(from).label), type(from->type),
      dimensions(static_cast<int>(from->dimensions.size())), isBuffer_(from->isBuffer),
      parameter_(std::move(from)) {}

const std::string& Internal::bufferNameOf(const OutputImageParam& image) {
  return Access::parameter(Argument(image))->name;
}

Expr Internal::readBuffer(const std::shared_ptr<BufferContents>& contents,
                          const std::vector<Expr>& args) {
  return raised(read(parameterOf(contents), expandImplicit(args, contents->buffer.dimensions())));
}

ScalarParam::ScalarParam(Type type, const std::string& name)
    : parameter_(core::Parameter::create(nameOr(name, "p"), type)) {
  parameter_->label = name.empty() ? parameter_->name : name;
}

const std::string& ScalarParam::name() const {
  return parameter_->label;
}

Type ScalarParam::type() const {
  return parameter_->type;
}

ScalarParam::operator Expr() const {
  return raised(core::variable(parameter_->name, type(), parameter_));
}

void ScalarParam::set_min_value(const Expr& least) {
  parameter_->least = least.defined() ? lowered(cast(type(), least)) : core::Expr();
  core::noteEdit();
}

void ScalarParam::set_max_value(const Expr& most) {
  parameter_->most = most.defined() ? lowered(cast(type(), most)) : core::Expr();
  core::noteEdit();
}

Expr ScalarParam::min_value() const {
  return raised(parameter_->least);
}

Expr ScalarParam::max_value() const {
  return raised(parameter_->most);
}

void ScalarParam::store(const Expr& value) {
  const core::Expr converted = lowered(cast(type(), value));
  if (converted->op != Op::Const ||
      (!type().is_float() && core::asNumber(converted) != core::asNumber(lowered(value))))
    throw RuntimeError(cat(lowered(value), " does not fit the ", type(), " '", name(), "'"));
  parameter_->scalar = core::bitsOf(converted);
}

void ScalarParam::storeEstimate(const Expr& value) {
  parameter_->estimate = lowered(cast(type(), value));
}

void* ScalarParam::bytes() const {
  return &parameter_->scalar;
}

Dimension::Dimension(core::ParameterPtr buffer, int d) : buffer_(std::move(buffer)), d_(d) {
  definedParameter(buffer_);
  min(); // It refuses a dimension that the buffer lacks.
}

#define CW_SHAPE(part)                                                                             \
  Expr Dimension::part() const {                                                                   \
    return raised(core::shapeOf(buffer_, #part, d_));                                              \
  }                                                                                                \
  Dimension Dimension::set_##part(const Expr& part) const {                                        \
    buffer_->dimensions[d_].part = core::disown(index(part), *buffer_);                            \
    core::noteEdit();                                                                              \
    return *this;                                                                                  \
  }
CW_SHAPE(min)
CW_SHAPE(extent)
CW_SHAPE(stride)

Expr Dimension::min_estimate() const {
  return raised(buffer_->dimensions[d_].minEstimate);
}

Expr Dimension::extent_estimate() const {
  return raised(buffer_->dimensions[d_].extentEstimate);
}

Dimension Dimension::set_estimate(const Expr& min, const Expr& extent) const {
  buffer_->dimensions[d_].minEstimate = index(min);
  buffer_->dimensions[d_].extentEstimate = index(extent);
  return *this;
}

const std::string& OutputImageParam::name() const {
  return definedParameter(parameter_).label;
}

Type OutputImageParam::type() const {
  return definedParameter(parameter_).type;
}

int OutputImageParam::dimensions() const {
  return static_cast<int>(definedParameter(parameter_).dimensions.size());
}

OutputImageParam& OutputImageParam::set_estimates(const Region& region) {
  for (int d = 0; d < std::ssize(region); ++d)
    dim(d).set_estimate(region[d].min, region[d].extent);
  return *this;
}

ImageParam::ImageParam(Type type, int dimensions, const std::string& name, Location where)
    : OutputImageParam(core::Parameter::create(nameOr(name, "p"), type, std::max(dimensions, 0))),
      function_(core::createFunction(parameter_->name + "_im", where)) {
  parameter_->label = name.empty() ? parameter_->name : name;
  const core::Exprs args = expandImplicit({_}, parameter_->dimensions.size());
  core::define(*function_, args, {read(parameter_, args)}, where);
}

void ImageParam::set(const Buffer<>& buffer) {
  if (buffer.defined() && (buffer.type() != type() || buffer.dimensions() != dimensions()))
    throw RuntimeError(cat("'", name(), "' is ", type(), " in ", dimensions(),
                           " dimensions, but is given ", buffer.type(), " in ",
                           buffer.dimensions()));
  definedParameter(parameter_).buffer = buffer.defined() ? hold(buffer) : nullptr;
}

Buffer<> ImageParam::get() const {
  const auto* holder = std::get_deleter<Holder>(definedParameter(parameter_).buffer);
  return holder ? holder->buffer : Buffer<>();
}

void ImageParam::reset() {
  set({});
}

ImageParam::operator Func() const {
  if (!function_)
    refuse("an undefined ImageParam is used");
  return Func(function_);
}

Expr ImageParam::operator()(const std::vector<Expr>& args) const {
  return operator Func()(args);
}

Func ImageParam::in() const {
  return operator Func().in();
}

Func ImageParam::in(const Func& caller) const {
  return operator Func().in(caller);
}

Func ImageParam::in(const std::vector<Func>& callers) const {
  return operator Func().in(callers);
}

void ImageParam::trace_loads() {
  operator Func().trace_loads();
}

ExternFuncArgument::ExternFuncArgument(const Func& f, std::vector<Expr> sizes)
    : extents_(std::move(sizes)) {
  if (!f.defined())
    refuse("'", f.name(), "' is given to an external stage before it is defined");
  for (int element = 0; element < f.outputs(); ++element)
    values_.push_back(raised(core::make(Op::Call, f.types()[element], {}, element, f.name(),
                                        Access::stage(f).function)));
}

ExternFuncArgument::ExternFuncArgument(const ImageParam& image, std::vector<Expr> sizes)
    : values_(whole(Access::parameter(Argument(image)))), extents_(std::move(sizes)) {
  for (int d = static_cast<int>(extents_.size()); d < image.dimensions(); ++d)
    extents_.push_back(image.dim(d).extent());
}

ExternFuncArgument::ExternFuncArgument(const Buffer<>& buffer, std::vector<Expr> sizes)
    : values_(whole(parameterOf(Access::contents(buffer)))), extents_(std::move(sizes)) {
  for (int d = static_cast<int>(extents_.size()); d < buffer.dimensions(); ++d)
    extents_.emplace_back(buffer.extent(d));
}

} // namespace Halide
