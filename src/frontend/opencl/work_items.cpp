// The work-item functions. An operation takes a constant dimension; OpenCL C takes any number.
//
//   get_local_size(d)   →   d == 0 ? cw.local_size(0) : d == 1 ? ... : d == 2 ? ... : 1
#include "frontend/opencl/built_ins.hpp"
#include "ir/operations.hpp"

namespace cw::frontend::opencl {
using namespace llvm;
using ir::Op;
namespace {

struct Query {
  StringLiteral name;
  Op op;
  unsigned outOfRange;
};

constexpr std::array kQueries{
    Query{"get_global_id", Op::GlobalId, 0},
    Query{"get_global_size", Op::GlobalSize, 1},
    Query{"get_global_offset", Op::GlobalOffset, 0},
    Query{"get_group_id", Op::GroupId, 0},
    Query{"get_num_groups", Op::GroupCount, 1},
    Query{"get_local_id", Op::LocalId, 0},
    Query{"get_local_size", Op::LocalSize, 1},
    Query{"get_enqueued_local_size", Op::EnqueuedLocalSize, 1},
};

Value* emit(IRBuilderBase& builder, const Query& query, Value* dimension) {
  const auto* fixed = dyn_cast<ConstantInt>(dimension);
  Value* result = builder.getInt64(query.outOfRange);
  for (unsigned index = 0; index < 3; ++index) {
    if (fixed && !fixed->equalsInt(index))
      continue;
    Value* answer = builder.CreateZExt(ir::createCall(builder, query.op, builder.getInt32(index)),
                                       builder.getInt64Ty());
    result = fixed ? answer
                   : builder.CreateSelect(builder.CreateICmpEQ(dimension, builder.getInt32(index)),
                                          answer, result);
  }
  return result;
}

} // namespace

Value* lowerWorkItemFunction(const BuiltInCall& site) {
  if (site.signature.name == "get_work_dim")
    return ir::createCall(site.builder, Op::WorkDimensions);
  const auto* query = std::ranges::find(kQueries, site.signature.name, &Query::name);
  return query == kQueries.end() ? nullptr : emit(site.builder, *query, site.operand(0));
}

} // namespace cw::frontend::opencl
