// The compiler's helper processes of this host program. One starts when a step finds none idle, and
// ends when its socket closes, as it does however the host ends.
#pragma once

namespace cw::ir::helper {

class Process;

/// The sole use of one helper.
class Lease {
public:
  /// Throws ErrorKind::Io if none can be started.
  Lease();
  ~Lease();
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  [[nodiscard]] int socket() const;

  /// Lets the helper serve again. Otherwise it ends with the lease.
  void keep() { isKept_ = true; }

private:
  Process* process_;
  bool isKept_ = false;
};

} // namespace cw::ir::helper
