// Images and samplers. The kernel IR keeps layers and a cube's faces along z.
#include "frontend/spirv/translation.hpp"
#include "ir/image_format.hpp"

namespace cw::frontend::spirv {
using namespace spv;
using llvm::Value;
using Shape = Type::Shape;
namespace {

constexpr unsigned kFaces = 6;

/// One instruction's image and its optional operands.
class Access {
public:
  Access(Translation& t, const Inst& inst, std::size_t image, std::size_t mask = SIZE_MAX)
      : t_(t), b_(t.b), inst_(inst), image_(t.operand(inst[image])), handle_(image_.value),
        type_(image_.target ? *image_.target : *image_.type) {
    if (!type_.isOpaque() || !type_.element || !handle_->getType()->isIntegerTy())
      t.refuse("invalid SPIR-V: " + inst.name() + " needs an image");
    if (isWide() && (type_.element->kind != Kind::Integer || !type_.isStorage))
      t.refuse("an image of 64-bit numbers must be a storage image of integers");
    std::size_t next = mask + 1;
    for (unsigned bit = 1; mask < inst.size() && bit <= ImageOperandsMinLodMask; bit *= 2)
      if ((inst[mask] & bit) != 0) {
        operands_[bit] = next;
        next += bit == ImageOperandsGradMask ? 2 : 1;
      }
  }

  Value* read() {
    const auto [x, y, z] = texel(3);
    return result(t_.call(ir::Op::ImageRead, {level(operand(ImageOperandsLodMask)), b_.getInt64(0),
                                              b_.getInt32(3), x, y, z}));
  }

  void write() {
    const auto [x, y, z] = texel(1);
    Value* given = t_.value(inst_[2]);
    if (isWide())
      given =
          b_.CreateBitCast(t_.component(given, 0), llvm::FixedVectorType::get(b_.getInt32Ty(), 2));
    Value* colour = t_.compose(words(), [&](unsigned index) {
      if (index >= countOf(given->getType()))
        return static_cast<Value*>(b_.getInt32(0));
      Value* part = t_.component(given, index);
      return part->getType()->isIntegerTy()
                 ? b_.CreateIntCast(part, b_.getInt32Ty(), type_.element->isSigned || t_.isKernel)
                 : b_.CreateBitCast(b_.CreateFPCast(part, b_.getFloatTy()), b_.getInt32Ty());
    });
    t_.call(ir::Op::ImageWrite, {level(operand(ImageOperandsLodMask)), x, y, z, colour});
  }

  Operand pointer() {
    const auto [x, y, z] = texel(3);
    const Type& type = t_.type(inst_[0]);
    Value* address =
        t_.call(ir::Op::ImageAddress, {handle_, x, y, z, b_.getInt32(type.element->size)});
    return {.type = &type,
            .value = address,
            .target = type.element,
            .inside = b_.CreateIsNotNull(address)};
  }

  Value* sample(Value* reference, bool isProjective) {
    if (t_.value(inst_[3])->getType()->isIntOrIntVectorTy()) {
      const auto [x, y, z] = texel(3);
      return result(
          t_.call(ir::Op::ImageRead, {handle_, sampler(), b_.getInt32(dimensions()), x, y, z}));
    }
    Value* at = point(reference, isProjective);
    Value* detail = operand(ImageOperandsLodMask);
    if (operands_.contains(ImageOperandsGradMask))
      detail = detailFromGradients();
    if (Value* least = operand(ImageOperandsMinLodMask))
      detail = detail ? b_.CreateMaxNum(detail, least) : least;
    std::vector<Value*> arguments{handle_, sampler(), b_.getInt32(dimensions()), at,
                                  widen(offset())};
    if (!detail || detail == real(0))
      return result(t_.call(ir::Op::ImageSample, arguments));
    arguments.push_back(b_.CreateFPCast(detail, b_.getFloatTy()));
    return result(t_.call(ir::Op::ImageSampleLevel, arguments));
  }

  Value* gather(Value* reference, Value* component) {
    Value* at = point(reference, false);
    const auto around = [&](Value* shift) {
      return t_.call(ir::Op::ImageGather, {handle_, sampler(), at, widen(shift), component});
    };
    Value* offsets = operand(ImageOperandsConstOffsetsMask);
    if (!offsets)
      return result(around(offset()));
    return result(t_.compose(words(), [&](unsigned index) {
      return t_.component(around(t_.component(offsets, index)), 3);
    }));
  }

  Value* size(Value* detail) {
    Value* image = level(detail);
    llvm::Type* type = t_.lower(t_.type(inst_[0]));
    return t_.compose(type, [&](unsigned index) {
      const bool isLayers = index >= dimensions();
      Value* extent =
          query(image, isLayers ? ir::ImageQuery::Depth : static_cast<ir::ImageQuery>(index));
      if (isLayers && type_.shape == Shape::Cube)
        extent = b_.CreateUDiv(extent, b_.getInt32(kFaces));
      return b_.CreateZExtOrTrunc(extent, type->getScalarType());
    });
  }

  Value* levels() { return query(handle_, ir::ImageQuery::Levels); }

private:
  [[nodiscard]] unsigned dimensions() const {
    if (type_.shape == Shape::Line || type_.shape == Shape::Buffer)
      return 1;
    return type_.shape == Shape::Volume ? 3 : 2;
  }

  /// A texel of one 64-bit integer is kept as two channels of 32 bits.
  [[nodiscard]] bool isWide() const { return type_.element->size == 8; }

  llvm::Type* words() { return llvm::FixedVectorType::get(b_.getInt32Ty(), 4); }
  llvm::Type* floats() { return llvm::FixedVectorType::get(b_.getFloatTy(), 4); }
  Value* real(double value) { return llvm::ConstantFP::get(b_.getFloatTy(), value); }

  Value* operand(unsigned bit, unsigned skip = 0) {
    const auto found = operands_.find(bit);
    return found == operands_.end() ? nullptr : t_.value(inst_[found->second + skip]);
  }

  Value* offset() {
    Value* fixed = operand(ImageOperandsConstOffsetMask);
    return fixed ? fixed : operand(ImageOperandsOffsetMask);
  }

  Value* sampler() {
    if (!image_.sampler)
      t_.refuse("a sampled image cannot be chosen at run time, except from an array");
    return image_.sampler;
  }

  Value* query(Value* image, ir::ImageQuery what) {
    return t_.call(ir::Op::ImageQuery, {image, b_.getInt32(static_cast<unsigned>(what))});
  }

  Value* level(Value* index) {
    const auto* known = dyn_cast_or_null<llvm::Constant>(index);
    return !index || (known && known->isNullValue())
               ? handle_
               : t_.call(ir::Op::ImageLevel,
                         {handle_, b_.CreateSExtOrTrunc(index, b_.getInt32Ty())});
  }

  /// Four ints, with zeros for those that `given` lacks.
  Value* widen(Value* given) {
    return t_.compose(words(), [&](unsigned index) {
      return given && index < countOf(given->getType())
                 ? b_.CreateSExtOrTrunc(t_.component(given, index), b_.getInt32Ty())
                 : b_.getInt32(0);
    });
  }

  std::array<Value*, 3> texel(std::size_t index) {
    Value* at = widen(t_.value(inst_[index]));
    if (offset())
      at = b_.CreateAdd(at, widen(offset()));
    const bool hasLayer = type_.isLayered || type_.shape == Shape::Cube;
    return {t_.component(at, 0), dimensions() > 1 ? t_.component(at, 1) : b_.getInt32(0),
            dimensions() == 3 ? t_.component(at, 2)
            : hasLayer        ? t_.component(at, dimensions())
                              : b_.getInt32(0)};
  }

  Value* point(Value* reference, bool isProjective) {
    Value* given = t_.value(inst_[3]);
    const auto at = [&](unsigned index) {
      return b_.CreateFPCast(t_.component(given, index), b_.getFloatTy());
    };
    const auto project = [&](Value* value) {
      return isProjective ? b_.CreateFDiv(value, at(dimensions())) : value;
    };
    const bool isCube = type_.shape == Shape::Cube;
    Value* made = t_.compose(floats(), [&](unsigned index) {
      if (index < (isCube ? 3 : dimensions()))
        return project(at(index));
      return type_.isLayered && index == (isCube ? 3 : 2) ? at(isCube ? 3 : dimensions()) : real(0);
    });
    if (isCube)
      made = t_.call(ir::Op::ImageCube, made);
    return reference ? b_.CreateInsertElement(made, project(reference), 3) : made;
  }

  /// A cube's gradients are taken as if they lay in the face.
  Value* detailFromGradients() {
    Value* longest = real(0);
    for (const unsigned axis : {0, 1}) {
      Value* gradient = operand(ImageOperandsGradMask, axis);
      Value* inTexels = t_.compose(gradient->getType(), [&](unsigned index) {
        const auto extent = static_cast<ir::ImageQuery>(type_.shape == Shape::Cube ? 0 : index);
        Value* slope = t_.component(gradient, index);
        return b_.CreateFMul(slope, b_.CreateSIToFP(query(handle_, extent), slope->getType()));
      });
      longest =
          b_.CreateMaxNum(longest, b_.CreateFPCast(dot(t_, inTexels, inTexels), b_.getFloatTy()));
    }
    if (type_.shape == Shape::Cube) {
      Value* major = real(0);
      for (const unsigned index : {0, 1, 2}) {
        Value* part = b_.CreateFPCast(t_.component(t_.value(inst_[3]), index), b_.getFloatTy());
        major = b_.CreateMaxNum(major, b_.CreateFMul(part, part));
      }
      longest = b_.CreateFDiv(longest, b_.CreateFMul(major, real(4)));
    }
    return b_.CreateFMul(maths(t_, "log2", longest), real(0.5));
  }

  Value* result(Value* colour) {
    llvm::Type* type = t_.lower(t_.type(inst_[0]));
    return t_.compose(type, [&](unsigned index) {
      if (isWide())
        return index == 0
                   ? t_.component(
                         b_.CreateBitCast(colour, llvm::FixedVectorType::get(b_.getInt64Ty(), 2)),
                         0)
                   : b_.getInt64(index == 3 ? 1 : 0);
      Value* word = t_.component(colour, index);
      return type->isFPOrFPVectorTy()
                 ? b_.CreateFPCast(b_.CreateBitCast(word, b_.getFloatTy()), type->getScalarType())
                 : b_.CreateZExtOrTrunc(word, type->getScalarType());
    });
  }

  Translation& t_;
  llvm::IRBuilder<>& b_;
  const Inst& inst_;
  const Operand& image_;
  Value* handle_;
  const Type& type_;
  std::map<unsigned, std::size_t> operands_;
};

Value* compute(Translation& t, const Inst& inst) {
  if (inst.op >= OpImageSampleImplicitLod && inst.op <= OpImageSampleProjDrefExplicitLod) {
    const unsigned form = inst.op - OpImageSampleImplicitLod;
    const bool compares = (form & 2) != 0;
    return Access(t, inst, 2, compares ? 5 : 4)
        .sample(compares ? t.value(inst[4]) : nullptr, (form & 4) != 0);
  }
  switch (inst.op) {
  case OpImageRead:
  case OpImageFetch:
    return Access(t, inst, 2, 4).read();
  case OpImageGather:
    return Access(t, inst, 2, 5).gather(nullptr, t.value(inst[4]));
  case OpImageDrefGather:
    return Access(t, inst, 2, 5).gather(t.value(inst[4]), t.b.getInt32(0));
  case OpImageQuerySize:
    return Access(t, inst, 2).size(nullptr);
  case OpImageQuerySizeLod:
    return Access(t, inst, 2).size(t.value(inst[3]));
  case OpImageQueryLevels:
    return Access(t, inst, 2).levels();
  default:
    return nullptr;
  }
}

} // namespace

bool translateImage(Translation& t, const Inst& inst) {
  if (inst.op == OpSampledImage || inst.op == OpImage)
    t.operands[inst[1]] = {.type = &t.type(inst[0]),
                           .value = t.value(inst[2]),
                           .sampler = inst.op == OpImage ? nullptr : t.value(inst[3])};
  else if (inst.op == OpImageWrite)
    Access(t, inst, 0, 3).write();
  else if (inst.op == OpImageTexelPointer)
    t.operands[inst[1]] = Access(t, inst, 2).pointer();
  else if (Value* result = compute(t, inst))
    t.define(inst, result);
  else
    return false;
  return true;
}

} // namespace cw::frontend::spirv
