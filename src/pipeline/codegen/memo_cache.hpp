// The values of memoised functions. Static libraries carry this too, so it needs only the C
// library.
#pragma once

#include <crosswarp-halide/HalideRuntime.h>
#include <pthread.h>

#include <cstdlib>

namespace cw::pipeline {

/// A hash of some bytes, continuing from `hash`.
inline uint64_t hashBytes(const void* data, size_t bytes, uint64_t hash) {
  for (size_t at = 0; at < bytes; at += sizeof hash) {
    uint64_t word = 0;
    if (bytes - at >= sizeof word)
      memcpy(&word, static_cast<const char*>(data) + at, sizeof word);
    else
      memcpy(&word, static_cast<const char*>(data) + at, bytes - at);
    hash = (hash ^ word) * 0x9e3779b97f4a7c15;
    hash = (hash ^ (hash >> 32)) * 0xbf58476d1ce4e5b9;
    hash ^= hash >> 29;
  }
  return hash;
}

inline size_t shapeBytesOf(const halide_buffer_t& buffer) {
  return buffer.dimensions * sizeof(halide_dimension_t);
}

/// Stands for a buffer's shape and contents in a key.
inline uint64_t digestOf(const halide_buffer_t& buffer) {
  return hashBytes(buffer.begin(), buffer.size_in_bytes(),
                   hashBytes(buffer.dim, shapeBytesOf(buffer), 1));
}

/// Any number of threads may use it. It drops what was used longest ago, but never its newest
/// entry.
class MemoCache {
public:
  /// One element of a function's tuple, in storage of some shape.
  struct Request {
    const halide_buffer_t& key;
    int element;
    const halide_buffer_t& values;
  };

  /// Fills in the values if it has them.
  bool recall(const Request& request) {
    if (isEmpty(request.values))
      return true;
    const Lock lock(mutex_);
    Entry* entry = find(request);
    if (!entry)
      return false;
    memcpy(request.values.begin(), entry->data() + entry->keyBytes, entry->valueBytes);
    unlist(*entry);
    list(*entry);
    return true;
  }

  /// If there is no memory for the values, they are just not kept.
  void remember(const Request& request, bool isEvictable, uint64_t evictionKey) {
    const Lock lock(mutex_);
    if (isEmpty(request.values) || find(request))
      return;
    const size_t words = request.key.size_in_bytes();
    const size_t keyBytes = words + shapeBytesOf(request.values);
    const size_t valueBytes = request.values.size_in_bytes();
    auto* entry = static_cast<Entry*>(malloc(sizeof(Entry) + keyBytes + valueBytes));
    if (!entry)
      return;
    const uint64_t hash = hashOf(request);
    *entry = {hash,        keyBytes,    valueBytes,    request.element,
              isEvictable, evictionKey, bucketOf(hash)};
    memcpy(entry->data(), request.key.host, words);
    memcpy(entry->data() + words, request.values.dim, keyBytes - words);
    memcpy(entry->data() + keyBytes, request.values.begin(), valueBytes);
    bucketOf(hash) = entry;
    list(*entry);
    trim();
  }

  /// 0 means the default.
  void setSize(int64_t bytes) {
    const Lock lock(mutex_);
    limit_ = bytes > 0 ? static_cast<size_t>(bytes) : 0;
    trim();
  }

  void evict(uint64_t evictionKey) {
    const Lock lock(mutex_);
    for (Entry* next = oldest_; next;) {
      Entry* entry = next;
      next = entry->newer;
      if (entry->isEvictable && entry->evictionKey == evictionKey)
        drop(entry);
    }
  }

  void clear() {
    const Lock lock(mutex_);
    while (oldest_)
      drop(oldest_);
  }

private:
  static constexpr size_t kDefaultBytes = size_t{64} << 20;
  static constexpr size_t kBuckets = 4096;

  /// The key, the shape and the values follow it in memory.
  struct Entry {
    uint64_t hash;
    size_t keyBytes;
    size_t valueBytes;
    int element;
    bool isEvictable;
    uint64_t evictionKey;
    Entry* sibling; ///< In its bucket.
    Entry* older = nullptr;
    Entry* newer = nullptr;

    char* data() { return reinterpret_cast<char*>(this + 1); }
    [[nodiscard]] size_t size() const { return sizeof(Entry) + keyBytes + valueBytes; }
  };

  class Lock {
  public:
    explicit Lock(pthread_mutex_t& mutex) : mutex_(mutex) { pthread_mutex_lock(&mutex_); }
    ~Lock() { pthread_mutex_unlock(&mutex_); }
    Lock(const Lock&) = delete;
    Lock& operator=(const Lock&) = delete;

  private:
    pthread_mutex_t& mutex_;
  };

  static bool isEmpty(const halide_buffer_t& buffer) {
    for (int d = 0; d < buffer.dimensions; ++d)
      if (buffer.dim[d].extent <= 0)
        return true;
    return false;
  }

  static uint64_t hashOf(const Request& request) {
    return hashBytes(request.key.host, request.key.size_in_bytes(), request.element);
  }

  Entry*& bucketOf(uint64_t hash) { return buckets_[hash % kBuckets]; }

  Entry* find(const Request& request) {
    const size_t words = request.key.size_in_bytes();
    const size_t shape = shapeBytesOf(request.values);
    const uint64_t hash = hashOf(request);
    Entry* entry = bucketOf(hash);
    while (entry && (entry->hash != hash || entry->element != request.element ||
                     entry->keyBytes != words + shape ||
                     memcmp(entry->data(), request.key.host, words) != 0 ||
                     memcmp(entry->data() + words, request.values.dim, shape) != 0))
      entry = entry->sibling;
    return entry;
  }

  void list(Entry& entry) {
    entry.older = newest_;
    entry.newer = nullptr;
    (newest_ ? newest_->newer : oldest_) = &entry;
    newest_ = &entry;
    bytes_ += entry.size();
  }

  void unlist(const Entry& entry) {
    (entry.older ? entry.older->newer : oldest_) = entry.newer;
    (entry.newer ? entry.newer->older : newest_) = entry.older;
    bytes_ -= entry.size();
  }

  void drop(Entry* entry) {
    Entry** link = &bucketOf(entry->hash);
    while (*link != entry)
      link = &(*link)->sibling;
    *link = entry->sibling;
    unlist(*entry);
    free(entry);
  }

  void trim() {
    while (bytes_ > (limit_ != 0 ? limit_ : kDefaultBytes) && oldest_ != newest_)
      drop(oldest_);
  }

  pthread_mutex_t mutex_ = PTHREAD_MUTEX_INITIALIZER;
  Entry* buckets_[kBuckets] = {};
  Entry* oldest_ = nullptr;
  Entry* newest_ = nullptr;
  size_t bytes_ = 0;
  size_t limit_ = 0; ///< 0 for the default, so that a cache at rest takes no room in a file.
};

} // namespace cw::pipeline
