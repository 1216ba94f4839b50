// The image functions. Clang makes images and samplers pointers, which hold their handles.
//
//   read_imagef(image, sampler, (float2)(x, y))   →   cw.image.sample(image, sampler, 2, <x, y, 0,
//   0>, 0) write_imagei(array1d, (int2)(x, layer), c)    →   cw.image.write(array1d, x, 0, layer,
//   c)
#include "frontend/opencl/built_ins.hpp"
#include "frontend/opencl/image_formats.hpp"
#include "ir/operations.hpp"

#include <llvm/IR/Module.h>

namespace cw::frontend::opencl {
using namespace llvm;
using ir::ImageQuery;
using ir::Op;
namespace {

/// For reads without a sampler. A place outside the image is undefined, and this is the cheapest.
constexpr ir::Handle kPlainSampler = samplerOf(false, 0, false).handle();

class ImageCall {
public:
  explicit ImageCall(const BuiltInCall& site)
      : site_(site), builder_(site.builder), type_(site.signature.parameters[0].scalar),
        dimensions_(type_[type_.find("image") + 5] - '0') {}

  Value* lower() {
    const StringRef name = site_.signature.name;
    if (name.starts_with("read_image"))
      return read();
    if (name.starts_with("write_image"))
      return write();
    if (name == "get_image_width")
      return query(ImageQuery::Width);
    if (name == "get_image_height")
      return query(ImageQuery::Height);
    if (name == "get_image_depth" || name == "get_image_array_size")
      return builder_.CreateZExt(query(ImageQuery::Depth), site_.call.getType());
    if (name == "get_image_channel_order")
      return channelOrder();
    if (name == "get_image_channel_data_type")
      return channelType();
    if (name != "get_image_dim")
      return nullptr;
    Value* sizes = Constant::getNullValue(site_.call.getType());
    for (unsigned i = 0; i < dimensions_; ++i)
      sizes = builder_.CreateInsertElement(sizes, query(static_cast<ImageQuery>(i)), i);
    return sizes;
  }

private:
  Value* handle(unsigned operand) {
    return builder_.CreatePtrToInt(site_.operand(operand), builder_.getInt64Ty());
  }

  Value* query(ImageQuery what) {
    return ir::createCall(builder_, Op::ImageQuery,
                          {handle(0), builder_.getInt32(static_cast<unsigned>(what))});
  }

  Value* equals(Value* value, auto enumerator) {
    return builder_.CreateICmpEQ(value, builder_.getInt32(static_cast<unsigned>(enumerator)));
  }

  Value* channelOrder() {
    Value* channels = query(ImageQuery::Channels);
    Value* isSrgb = equals(query(ImageQuery::Encoding), ir::Encoding::Srgb);
    Value* code = builder_.getInt32(0);
    for (const ChannelOrder& order : kChannelOrders) {
      Value* matches = equals(channels, order.channels);
      code = builder_.CreateSelect(order.isSrgb ? builder_.CreateAnd(matches, isSrgb) : matches,
                                   builder_.getInt32(order.code), code);
    }
    return code;
  }

  Value* channelType() {
    Value* fields = query(ImageQuery::Fields);
    Value* encoding = query(ImageQuery::Encoding);
    Value* code = builder_.getInt32(0x10D2); // That of sRGB: CLK_UNORM_INT8.
    for (const ChannelType& type : kChannelTypes)
      code = builder_.CreateSelect(
          builder_.CreateAnd(equals(fields, type.fields), equals(encoding, type.encoding)),
          builder_.getInt32(type.code), code);
    return code;
  }

  /// x, y and z, with a layer as z.
  std::array<Value*, 3> place(Value* coordinates) {
    Value* zero = Constant::getNullValue(coordinates->getType()->getScalarType());
    std::array place{coordinates, zero, zero};
    if (!coordinates->getType()->isVectorTy())
      return place;
    for (unsigned i = 0; i < dimensions_; ++i)
      place[i] = builder_.CreateExtractElement(coordinates, i);
    if (type_.contains("array"))
      place[2] = builder_.CreateExtractElement(coordinates, dimensions_);
    return place;
  }

  Type* fourOf(Type* element) { return FixedVectorType::get(element, 4); }

  Value* read() {
    Value* sampler = site_.call.arg_size() == 3 ? handle(1) : builder_.getInt64(kPlainSampler);
    const std::array at = place(site_.operand(site_.call.arg_size() - 1));
    Value* dimensions = builder_.getInt32(dimensions_);
    Value* colour = nullptr;
    if (at[0]->getType()->isIntegerTy()) {
      colour = ir::createCall(builder_, Op::ImageRead,
                              {handle(0), sampler, dimensions, at[0], at[1], at[2]});
    } else {
      Value* point = Constant::getNullValue(fourOf(builder_.getFloatTy()));
      for (const auto [i, coordinate] : enumerate(at))
        point = builder_.CreateInsertElement(point, coordinate, i);
      colour = ir::createCall(builder_, Op::ImageSample,
                              {handle(0), sampler, dimensions, point,
                               Constant::getNullValue(fourOf(builder_.getInt32Ty()))});
    }
    Type* result = site_.call.getType();
    if (result->isIntOrIntVectorTy())
      return colour;
    colour = builder_.CreateBitCast(colour, fourOf(builder_.getFloatTy()));
    return result->isVectorTy() ? builder_.CreateFPTrunc(colour, result)
                                : builder_.CreateExtractElement(colour, std::uint64_t{0});
  }

  Value* write() {
    const auto [x, y, z] = place(site_.operand(1));
    Value* colour = site_.operand(2);
    if (!colour->getType()->isVectorTy())
      colour = builder_.CreateVectorSplat(4, colour);
    if (colour->getType()->isFPOrFPVectorTy())
      colour = builder_.CreateBitCast(builder_.CreateFPExt(colour, fourOf(builder_.getFloatTy())),
                                      fourOf(builder_.getInt32Ty()));
    return ir::createCall(builder_, Op::ImageWrite, {handle(0), x, y, z, colour});
  }

  const BuiltInCall& site_;
  IRBuilderBase& builder_;
  StringRef type_; ///< Mangled: "20ocl_image2d_array_ro".
  unsigned dimensions_;
};

bool isHandle(const ir::ArgumentInfo& argument) {
  return argument.kind == ir::ArgumentKind::Image || argument.kind == ir::ArgumentKind::Sampler;
}

} // namespace

Value* lowerImageFunction(const BuiltInCall& site) {
  const auto& parameters = site.signature.parameters;
  if (parameters.empty() || !parameters[0].scalar.contains("ocl_image"))
    return nullptr;
  return ImageCall(site).lower();
}

void lowerSamplerConstants(Module& module) {
  Function* translate = module.getFunction("__translate_sampler_initializer");
  if (!translate)
    return;
  for (CallInst* call : callsOf(*translate)) {
    const unsigned bits = ir::constantOperand(*call, 0);
    const ir::Sampler sampler = samplerOf(bits & 1, bits >> 1 & 7, bits & 0x20);
    IRBuilder<> builder(call);
    call->replaceAllUsesWith(
        builder.CreateIntToPtr(builder.getInt64(sampler.handle()), call->getType()));
    call->eraseFromParent();
  }
}

void takeHandlesAsIntegers(Function& kernel, const ir::KernelInfo& info) {
  if (none_of(info.arguments, isHandle))
    return;
  SmallVector<Type*> types(kernel.getFunctionType()->params());
  for (const auto [type, argument] : zip(types, info.arguments))
    if (isHandle(argument))
      type = Type::getInt64Ty(kernel.getContext());
  Function* typed = Function::Create(FunctionType::get(kernel.getReturnType(), types, false),
                                     kernel.getLinkage(), "", kernel.getParent());
  typed->copyAttributesFrom(&kernel);
  typed->setSubprogram(kernel.getSubprogram());
  typed->takeName(&kernel);
  typed->splice(typed->end(), &kernel);
  IRBuilder<> builder(&typed->getEntryBlock(), typed->getEntryBlock().begin());
  for (const auto [before, after] : zip(kernel.args(), typed->args()))
    before.replaceAllUsesWith(builder.CreateBitOrPointerCast(&after, before.getType()));

  for (CallInst* call : callsOf(kernel)) {
    builder.SetInsertPoint(call);
    for (const auto [operand, type] : zip(call->args(), types))
      operand.set(builder.CreateBitOrPointerCast(operand, type));
    call->setCalledFunction(typed);
  }
  kernel.replaceAllUsesWith(typed);
  kernel.eraseFromParent();
}

} // namespace cw::frontend::opencl
