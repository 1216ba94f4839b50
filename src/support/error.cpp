#include "support/error.hpp"

namespace cw {

Error::Error(ErrorKind kind, const std::string& message)
    : std::runtime_error(message), kind_(kind) {}

Error::~Error() = default;

void internalError(const std::string& what) {
  throw Error(ErrorKind::Internal, "internal error in Crosswarp (please report it): " + what);
}

} // namespace cw
