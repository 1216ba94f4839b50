#include "ir/isolated.hpp"

#include "ir/compile_thread.hpp"
#include "ir/helper_pool.hpp"
#include "ir/helper_protocol.hpp"
#include "ir/pass_checks.hpp"
#include "support/digest.hpp"
#include "support/disk_cache.hpp"
#include "support/settings.hpp"

#include <fmt/format.h>
#include <llvm/ADT/StringRef.h>

namespace cw::ir {
namespace {

/// None if steps run in the host, as they do for a dump, whose files are numbered in one sequence.
std::optional<helper::Cap> chosenCap() {
  const llvm::StringRef setting = settings().compileCap;
  if (setting == "off" || !settings().dump.empty())
    return std::nullopt;
  helper::Cap cap;
  const auto read = [&](llvm::StringRef text, std::uint32_t& number) {
    if (!text.empty() && (text.getAsInteger(10, number) || number == 0))
      throw Error(
          ErrorKind::InvalidArgument,
          fmt::format("CROSSWARP_COMPILE_CAP is '{}'; it must be SECONDS, SECONDS,MIB or off",
                      setting.str()));
  };
  const auto [seconds, mebibytes] = setting.split(',');
  read(seconds, cap.seconds);
  read(mebibytes, cap.mebibytes);
  return cap;
}

/// What the helper prints before it replies or dies. Only the end is kept.
std::string receiveText(int socket) {
  constexpr std::size_t kLongest = 4096;
  std::string text;
  for (std::byte next{}; helper::receiveExactly(socket, {&next, 1}) && next != std::byte{0};) {
    if (text.size() == kLongest)
      text.erase(0, kLongest / 2);
    text += static_cast<char>(next);
  }
  return text;
}

Bytes runInHelper(const helper::Request& request, std::string_view subject, ByteView input) {
  helper::Lease lease;
  const int socket = lease.socket();
  // If these fail, what the helper said is still there to read.
  helper::sendMessage(socket, pack(request));
  helper::sendMessage(socket, input);

  const std::string text = receiveText(socket);
  const std::optional<Bytes> header = helper::receiveMessage(socket);
  std::optional<Bytes> output = helper::receiveMessage(socket);
  if (!header || !output)
    throw Error(ErrorKind::InvalidSource,
                fmt::format("{}: error: {}\n", subject,
                            text.empty()
                                ? "the compiler's process was killed, perhaps for lack of memory"
                                : llvm::StringRef(text).trim().str()));
  std::fputs(text.c_str(), stderr);
  const auto reply = unpack<helper::Reply>(*header);
  if (!reply.retires)
    lease.keep();
  trace::replay(reply.spans);
  if (reply.error)
    throw Error(*reply.error, std::string(asText(*output)));
  return std::move(*output);
}

} // namespace

Bytes runIsolated(IsolatedStep step, std::string_view subject, ByteView input) {
  if (const std::optional<helper::Cap> cap = chosenCap())
    return runInHelper({helper::numberOf(step), *cap, trace::enabled(), verifiesEveryPass()},
                       subject, input);
  Bytes output;
  runOnCompileThread([&] { output = step(input); });
  return output;
}

Bytes runIsolatedOnce(IsolatedStep step, std::string_view subject, ByteView input) {
  if (isOnCompileThread()) // The step that this is part of is what the cache keeps.
    return step(input);
  const std::string key =
      digest({std::to_string(helper::numberOf(step)), settings().check, asText(input)});
  if (std::optional<Bytes> cached = diskCache().get(key)) {
    const trace::Span hit(trace::Chain::Compile, "cache hit", subject);
    return std::move(*cached);
  }
  Bytes output = runIsolated(step, subject, input);
  diskCache().put(key, output);
  return output;
}

} // namespace cw::ir
