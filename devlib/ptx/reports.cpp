// The device's side of a Log. Formatting is left to the host, which cannot follow a kernel's
// pointers, so a record holds copies of the format, the values and the strings.
#include "backend/ptx/log.hpp"

namespace cw::ptx {
namespace {

using Word = unsigned long long;

bool isOneOf(char character, const char* set) {
  for (; *set; ++set)
    if (*set == character)
      return true;
  return false;
}

unsigned sizeOf(const char* text) {
  unsigned size = 1;
  for (; *text; ++text)
    ++size;
  return size;
}

void copy(char* to, const char* from, unsigned size) {
#pragma nounroll
  for (unsigned i = 0; i < size; ++i)
    to[i] = from[i];
}

/// Calls `visit` with the offset and the text of each %s, and returns the size of all the values.
template <class Visit>
unsigned scan(const char* format, const char* values, const Visit& visit) {
  unsigned size = 0;
  while (*format) {
    if (*format++ != '%')
      continue;
    bool isLong = false;
    for (; isOneOf(*format, "-+ #.*0123456789hljzt"); ++format) {
      size += *format == '*' ? 4 : 0;
      isLong |= isOneOf(*format, "ljzt");
    }
    if (!*format)
      break;
    const char letter = *format++;
    if (letter == 'c' || (!isLong && isOneOf(letter, "diouxX"))) {
      size += 4;
    } else if (letter != '%') {
      size = (size + 7) & ~7U;
      if (letter == 's') {
        const char* text = *reinterpret_cast<const char* const*>(values + size);
        visit(size, text ? text : "(null)");
      }
      size += 8;
    }
  }
  return size;
}

} // namespace

int print(Log* log, Word launch, const char* format, const char* values) asm("cw.ptx.printf");
int print(Log* log, Word launch, const char* format, const char* values) {
  const unsigned formatSize = sizeOf(format);
  unsigned bytes = formatSize;
  const unsigned valuesSize =
      scan(format, values, [&](unsigned, const char* text) { bytes += sizeOf(text); });
  const unsigned formatOffset = sizeof(LogRecord) + valuesSize;
  bytes = (formatOffset + bytes + 7) & ~7U;

  const Word start =
      __scoped_atomic_fetch_add(&log->used, bytes, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
  if (start + bytes > Log::kCapacity)
    return -1;
  char* record = log->records + start;
  copy(record + sizeof(LogRecord), values, valuesSize);
  copy(record + formatOffset, format, formatSize);
  unsigned end = formatOffset + formatSize;
  scan(format, values, [&](unsigned offset, const char* text) {
    *reinterpret_cast<Word*>(record + sizeof(LogRecord) + offset) = end;
    const unsigned size = sizeOf(text);
    copy(record + end, text, size);
    end += size;
  });
  // A fault may stop the kernel at any point, and the host then reads the records that are whole.
  auto* header = reinterpret_cast<LogRecord*>(record);
  header->bytes = bytes;
  header->formatOffset = formatOffset;
  __atomic_store_n(&header->launch, launch, __ATOMIC_RELEASE);
  return 0;
}

void noteTrap(Log* log, Word launch) asm("cw.ptx.note_trap");
void noteTrap(Log* log, Word launch) {
  __atomic_store_n(&log->trapped[launch % Log::kTrapSlots], launch, __ATOMIC_RELAXED);
  __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

} // namespace cw::ptx
