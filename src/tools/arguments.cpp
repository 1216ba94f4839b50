#include "tools/arguments.hpp"

#include "api/common/images.hpp"
#include "api/common/source.hpp"
#include "tools/usage.hpp"
#include "tools/values.hpp"

#include <algorithm>
#include <set>

namespace cw::tools {
namespace {

using api::takesNumbers;
using Kind = ir::DataType::Kind;

/// Something that needs a NAME=VALUE of its own: an argument, or one field of it.
struct Slot {
  std::string name;
  const ir::DataType* type;
  std::uint64_t offset;
};

void addFields(const Slot& whole, const std::map<std::string, std::string>& given,
               std::vector<Slot>& slots) {
  const auto part = given.lower_bound(whole.name + '.');
  const bool isGivenInParts = part != given.end() && part->first.starts_with(whole.name + '.');
  if (whole.type->kind != Kind::Struct || (isPaddedArray(*whole.type) && !isGivenInParts)) {
    slots.push_back(whole);
    return;
  }
  for (const ir::Field& field : whole.type->fields)
    addFields({field.name.empty() ? whole.name : whole.name + '.' + field.name, &field.type,
               whole.offset + field.offset},
              given, slots);
}

/// A picture becomes RGBA.
ArrayValue parseTexels(const std::string& value, const std::string& seed) {
  const bool isPicture =
      looksLikeArray(value) && value.find('[') == std::string::npos && !value.ends_with(".npy");
  return parseArray(value,
                    isPicture ? ir::DataType{.kind = Kind::Numbers, .count = 4, .size = 4}
                              : ir::DataType{},
                    seed);
}

class Binder {
public:
  Binder(runtime::Kernel& kernel, runtime::Queue& queue, std::span<const std::string> words)
      : kernel_(kernel), info_(kernel.info()), queue_(queue) {
    for (const std::string& word : words) {
      if (word.find('=') == std::string::npos)
        rejectForKernel(info_, fmt::format("'{}' is not NAME=VALUE", word));
      auto [name, value] = parseAssignment(word, "NAME=VALUE");
      if (!values_.try_emplace(canonicalName(info_, name), std::move(value)).second)
        rejectForKernel(info_, fmt::format("argument '{}' is given twice", name));
    }
  }

  BoundBuffers bindAll() && {
    checkNames();
    for (std::size_t index = 0; index < info_.arguments.size(); ++index)
      bind(index, info_.arguments[index]);
    return std::move(buffers_);
  }

private:
  [[nodiscard]] std::vector<Slot> slotsOf(const ir::ArgumentInfo& argument) const {
    const Slot whole{argument.name, &argument.type, 0};
    if (values_.contains(argument.name) || !takesNumbers(argument))
      return {whole};
    std::vector<Slot> fields;
    addFields(whole, values_, fields);
    return fields;
  }

  /// Comes before any file is read, and reports a misspelt name together with the one it lacks.
  void checkNames() const {
    std::map<std::string, std::string> unused = values_;
    std::vector<std::string> missing;
    for (const ir::ArgumentInfo& argument : info_.arguments)
      for (const Slot& slot : slotsOf(argument))
        if (unused.erase(slot.name) == 0 && argument.initial.empty())
          missing.push_back(slot.name);

    std::vector<std::string> problems;
    problems.reserve(unused.size() + 1);
    for (const auto& [name, value] : unused)
      problems.push_back(fmt::format("kernel '{}' has no argument '{}'", info_.name, name));
    if (!missing.empty())
      problems.push_back(fmt::format("missing argument{} '{}'", missing.size() == 1 ? "" : "s",
                                     fmt::join(missing, "', '")));
    if (!problems.empty())
      rejectForKernel(info_, fmt::format("{}", fmt::join(problems, "; ")));
  }

  void bind(std::size_t index, const ir::ArgumentInfo& argument) {
    switch (argument.kind) {
    case ir::ArgumentKind::Value:
      kernel_.setValue(index, valueBytes(argument));
      return;
    case ir::ArgumentKind::Buffer:
      buffers_[argument.name] = upload(argument, bufferContents(argument));
      kernel_.setBuffer(index, buffers_[argument.name].buffer);
      return;
    case ir::ArgumentKind::Local:
      kernel_.setLocal(index, parseAs(argument, argument.name, parseLocal));
      return;
    case ir::ArgumentKind::Image:
      kernel_.setImage(index, parseAs(argument, argument.name, [&](const std::string& value) {
                         const BoundBuffer& bound = buffers_[argument.name] =
                             upload(argument, parseTexels(value, argument.name));
                         return api::imageOf(*bound.type.scalar, bound.type.shape, bound.buffer,
                                             argument.typeName);
                       }));
      return;
    case ir::ArgumentKind::Sampler:
      if (values_.contains(argument.name))
        kernel_.setSampler(index, parseAs(argument, argument.name, api::parseSampler));
    }
  }

  /// Calls `parse` with the value of `name`, and says whose value it was if that is mistyped.
  template <typename Parse>
  std::invoke_result_t<Parse, std::string> parseAs(const ir::ArgumentInfo& argument,
                                                   const std::string& name, Parse parse) const {
    try {
      return parse(values_.at(name));
    } catch (const Error& error) {
      if (error.kind() != ErrorKind::InvalidArgument)
        throw Error(error.kind(), fmt::format("argument '{}': {}", name, error.what()));
      rejectForKernel(info_, fmt::format("argument '{}' is {}{}, but {}", name,
                                         name == argument.name ? "" : "a field of ",
                                         argument.typeName, error.what()));
    }
  }

  [[nodiscard]] bool isGivenAsArray(const ir::ArgumentInfo& argument) const {
    const auto given = values_.find(argument.name);
    return given != values_.end() && looksLikeArray(given->second);
  }

  [[nodiscard]] Bytes numberBytes(const ir::ArgumentInfo& argument) const {
    Bytes bytes = argument.initial;
    bytes.resize(argument.type.size);
    for (const Slot& slot : slotsOf(argument))
      if (values_.contains(slot.name))
        parseAs(argument, slot.name, [&](const std::string& value) {
          parseNumbers(value, *slot.type, std::span(bytes).subspan(slot.offset));
        });
    return bytes;
  }

  [[nodiscard]] Bytes valueBytes(const ir::ArgumentInfo& argument) const {
    if (argument.type.kind == Kind::Numbers || !isGivenAsArray(argument))
      return numberBytes(argument);
    return parseAs(argument, argument.name, [&](const std::string& value) {
      const ArrayValue array = parseArray(value, argument.type, argument.name);
      if (array.type.bytes() != argument.type.size)
        wrongUsage("'{}' has {} bytes, not {}", value, array.type.bytes(), argument.type.size);
      Bytes bytes(argument.type.size);
      array.write(bytes);
      return bytes;
    });
  }

  [[nodiscard]] ArrayValue bufferContents(const ir::ArgumentInfo& argument) const {
    if (!takesNumbers(argument) || isGivenAsArray(argument))
      return parseAs(argument, argument.name, [&](const std::string& value) {
        return parseArray(value, argument.type, argument.name);
      });
    const ScalarType& scalar =
        scalarType(argument.type.kind == Kind::Numbers ? argument.type.scalar : ir::ScalarKind::U8);
    return {{&scalar, {argument.type.size / scalar.size}},
            [bytes = numberBytes(argument)](std::span<std::byte> to) {
              std::ranges::copy(bytes, to.begin());
            }};
  }

  BoundBuffer upload(const ir::ArgumentInfo& argument, const ArrayValue& array) {
    if (array.type.bytes() == 0)
      return {array.type, {}};
    try {
      const runtime::Buffer buffer(array.type.bytes(), {.device = &queue_.device()});
      const runtime::Mapping mapping = queue_.map(buffer, runtime::MapAccess::Overwrite);
      mapping.ready->wait();
      array.write({mapping.pointer, buffer.size()});
      queue_.unmap(mapping);
      return {array.type, buffer};
    } catch (const Error& error) {
      throw Error(error.kind(), fmt::format("argument '{}', {}: {}", argument.name,
                                            array.type.text(), error.what()));
    }
  }

  runtime::Kernel& kernel_;
  const ir::KernelInfo& info_;
  runtime::Queue& queue_;
  std::map<std::string, std::string> values_;
  BoundBuffers buffers_;
};

} // namespace

Assignment parseAssignment(const std::string& text, std::string_view form) {
  const std::size_t equals = text.find('=');
  if (equals == std::string::npos)
    wrongUsage("'{}' does not fit {}", text, form);
  return {text.substr(0, equals), text.substr(equals + 1)};
}

std::string canonicalName(const ir::KernelInfo& kernel, const std::string& name) {
  const auto begins = [&](const std::string& start) {
    return name == start || name.starts_with(start + '.');
  };
  std::set<std::string> meanings;
  for (const ir::ArgumentInfo& argument : kernel.arguments) {
    if (begins(argument.name))
      return name;
    for (const std::string& alias : argument.aliases)
      if (begins(alias))
        meanings.insert(argument.name + name.substr(alias.size()));
    for (const ir::Field& field : argument.type.fields)
      if (!argument.aliases.empty() && takesNumbers(argument) && begins(field.name))
        meanings.insert(argument.name + '.' + name);
  }
  return meanings.size() == 1 ? *meanings.begin() : name;
}

BoundBuffers bindArguments(runtime::Kernel& kernel, runtime::Queue& queue,
                           std::span<const std::string> words) {
  return Binder(kernel, queue, words).bindAll();
}

void rejectForKernel(const ir::KernelInfo& kernel, std::string_view problem) {
  wrongUsage("{}\n  {}", problem, kernel.signature);
}

} // namespace cw::tools
