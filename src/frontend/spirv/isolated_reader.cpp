// Runs the reader in the compiler's process. A Shader's types point to each other, so they travel
// with numbers in place of the pointers.
#include "frontend/spirv/isolated_reader.hpp"

#include "ir/isolated.hpp"

#include <functional>

template <>
inline constexpr bool cw::kHoldsNumber<const cw::frontend::spirv::Type*> = true;

namespace cw::frontend::spirv {
namespace {

/// `replace` may add to `types`.
void replaceLinks(Shader& shader, std::deque<Type>& types,
                  const std::function<const Type*(const Type*)>& replace) {
  const auto visit = [&](const Type*& link) { link = link ? replace(link) : nullptr; };
  for (Parameter& parameter : shader.parameters)
    visit(parameter.type);
  for (std::size_t index = 0; index < types.size(); ++index) {
    visit(types[index].element);
    for (Member& member : types[index].members)
      visit(member.type);
  }
}

/// It keeps only the types that its parameters use, numbered from 1.
Shader readNumbered(const Words& words, const Options& options) {
  Shader shader = readOnCompileThread(words, options);
  const auto used = std::make_shared<std::deque<Type>>();
  std::map<const Type*, std::size_t> numbers;
  replaceLinks(shader, *used, [&](const Type* type) {
    const auto [entry, isNew] = numbers.try_emplace(type, numbers.size() + 1);
    if (isNew)
      used->push_back(*type);
    return reinterpret_cast<const Type*>(entry->second);
  });
  shader.types = used;
  return shader;
}

} // namespace

Shader read(const Words& words, const Options& options) {
  Shader shader = ir::Isolated<readNumbered>::runOnce(options.name, words, options);
  const auto types = std::make_shared<std::deque<Type>>(*shader.types);
  replaceLinks(shader, *types, [&](const Type* number) {
    return &types->at(reinterpret_cast<std::size_t>(number) - 1);
  });
  shader.types = types;
  return shader;
}

} // namespace cw::frontend::spirv
