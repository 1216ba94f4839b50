#include "backend/cpu/loaded_object.hpp"

#include "backend/cpu/fiber.hpp"
#include "backend/cpu/local_memory.hpp"
#include "backend/cpu/reference_executor.hpp"
#include "support/device_printf.hpp"
#include "support/error.hpp"
#include "support/trace.hpp"

#include <dlfcn.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/ExecutionEngine/JITEventListener.h>
#include <llvm/ExecutionEngine/SectionMemoryManager.h>
#include <llvm/Object/ObjectFile.h>

#include <cmath>
#include <cstdio>

namespace cw::cpu {
using namespace llvm;
namespace {

int devicePrintf(const char* format, const std::byte* arguments) noexcept {
  try {
    const auto text = formatDevicePrintf(format, arguments, [](std::uint64_t address) {
      return address ? reinterpret_cast<const char*>(address) : "(null)"; // NOLINT(*-int-to-ptr)
    });
    const bool written = text && std::fwrite(text->data(), 1, text->size(), stdout) == text->size();
    return written && std::fflush(stdout) == 0 ? 0 : -1;
  } catch (const std::bad_alloc&) {
    return -1;
  }
}

template <class Function>
void* addressOf(Function* function) {
  return reinterpret_cast<void*>(function);
}

/// What code generation itself may call, such as memcpy and half-precision conversions.
void* findCompilerSupport(const std::string& name) {
  static void* const support = dlopen("libgcc_s.so.1", RTLD_LAZY);
  return support ? dlsym(support, name.c_str()) : nullptr;
}

class Memory : public SectionMemoryManager {
public:
  Memory() : SectionMemoryManager(nullptr, /*ReserveAlloc=*/true) {}

  /// The linker does not count the table through which stubs jump. Allocated apart, that could lie
  /// beyond the reach of a 32-bit offset. No entry is twice the size of its stub.
  void reserveAllocationSpace(std::uintptr_t code, Align codeAlignment, std::uintptr_t constants,
                              Align constantAlignment, std::uintptr_t data,
                              Align dataAlignment) override {
    SectionMemoryManager::reserveAllocationSpace(code, codeAlignment, constants, constantAlignment,
                                                 data + (2 * code), dataAlignment);
  }

  /// Nothing unwinds through a kernel.
  void registerEHFrames(std::uint8_t* /*frames*/, std::uint64_t /*address*/,
                        std::size_t /*size*/) override {}

  std::uint64_t getSymbolAddress(const std::string& name) override {
    const StringMap<void*> host{{kTrapSymbol, addressOf(Fiber::trap)},
                                {kPrintfSymbol, addressOf(devicePrintf)},
                                {"cw.is_local", addressOf(isInLocalMemory)},
                                {"cw.is_private", addressOf(Fiber::isOnStack)},
                                {kContextSymbol, addressOf(reference::currentContext)},
                                {kBarrierSymbol, addressOf(reference::barrier)},
                                {kNowSymbol, addressOf(trace::now)},
                                {kPollSymbol, addressOf(reference::poll)},
                                {kMeetSymbol, addressOf(reference::meet)},
                                // x86 has no instruction for these on half.
                                {"fminf", addressOf(::fminf)},
                                {"fmaxf", addressOf(::fmaxf)}};
    void* address = host.lookup(name);
    if (!address && find)
      address = find(name);
    if (!address)
      address = findCompilerSupport(name);
    if (!address) {
      // LLVM would end the process if it were given no address.
      missing = name;
      address = addressOf(Fiber::trap);
    }
    return reinterpret_cast<std::uint64_t>(address);
  }

  JITSymbol findSymbolInLogicalDylib(const std::string& /*name*/) override { return nullptr; }

  std::function<void*(const std::string&)> find;
  std::string missing;
};

} // namespace

LoadedObject::LoadedObject(ByteView object, const char* entry,
                           const std::function<void*(const std::string&)>& find) {
  // The copy is aligned, as the parser needs.
  const auto buffer = MemoryBuffer::getMemBufferCopy(asText(object));
  auto file = object::ObjectFile::createELFObjectFile(*buffer);
  if (!file)
    internalError("cannot read a compiled kernel: " + toString(file.takeError()));

  auto memory = std::make_unique<Memory>();
  memory->find = find;
  RuntimeDyld linker(*memory, *memory);
  const auto sections = linker.loadObject(**file);
  if (!linker.hasError())
    linker.finalizeWithMemoryManagerLocking();
  if (linker.hasError())
    internalError("cannot load a compiled kernel: " + linker.getErrorString().str());
  if (!memory->missing.empty())
    internalError("a compiled kernel needs the function " + memory->missing);
  entry_ = linker.getSymbolLocalAddress(entry);
  memory_ = std::move(memory);
  isKnownToDebuggers_ = any_of((*file)->sections(), [](const object::SectionRef& section) {
    return section.isDebugSection();
  });
  if (isKnownToDebuggers_)
    JITEventListener::createGDBRegistrationListener()->notifyObjectLoaded(
        reinterpret_cast<std::uint64_t>(this), **file, *sections);
}

LoadedObject::~LoadedObject() {
  if (isKnownToDebuggers_)
    JITEventListener::createGDBRegistrationListener()->notifyFreeingObject(
        reinterpret_cast<std::uint64_t>(this));
}

} // namespace cw::cpu
