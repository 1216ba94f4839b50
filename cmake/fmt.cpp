// fmt's compiled half. Debian ships it only as a shared library, which would tie an installed tree
// to one distribution, and the header-only form adds three seconds to each file that formats.
#include <fmt/format-inl.h>

// The templates that the headers declare and leave to the library.
namespace fmt::detail {

template dragonbox::decimal_fp<float> dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal(double) noexcept;
template locale_ref::locale_ref(const std::locale&);
template std::locale locale_ref::get<std::locale>() const;
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);
template void buffer<char>::append(const char*, const char*);
template void vformat_to<char>(buffer<char>&, string_view, format_args, locale_ref);

} // namespace fmt::detail
