// The C boundary. `table.clFoo = entry<foo>` makes the C function from a C++ one that throws:
//
//   cl_int clGetKernelInfo(cl_kernel, cl_kernel_info, size_t, void*, size_t*)
//   Answer getKernelInfo(Kernel&, cl_kernel_info)
//
// A parameter that refers to an object is checked and looked up. A parameter type that stands for
// several C parameters says how many in kArity. What the function returns says what the remaining
// C parameters are: none for void, those of a query for an Answer, the error code for a pointer.
#pragma once

#include "api/opencl/answer.hpp"
#include "api/opencl/object.hpp"

#include <array>
#include <numeric>
#include <span>
#include <tuple>

namespace cw::opencl {

/// A count and a pointer, as the C API passes an array.
template <typename T>
struct Array {
  static constexpr std::size_t kArity = 2;

  cl_uint count;
  const T* data;

  /// Throws `invalidCode` unless both are given or neither is.
  [[nodiscard]] std::span<const T> items(cl_int invalidCode = CL_INVALID_VALUE) const {
    require((count == 0) == (data == nullptr), invalidCode);
    return {data, count};
  }

  [[nodiscard]] std::span<const T> nonEmptyItems() const {
    require(count != 0, CL_INVALID_VALUE);
    return items();
  }
};

/// Returned in place of a pointer by a call that can give both an object and an error.
template <typename Pointer>
struct Outcome {
  Pointer result = nullptr;
  cl_int code = CL_SUCCESS;
};

namespace boundary {

template <typename Parameter>
constexpr std::size_t arityOf() {
  using Plain = std::remove_cvref_t<Parameter>;
  if constexpr (requires { Plain::kArity; })
    return Plain::kArity;
  else
    return 1;
}

/// The parameter that the C arguments from `kFirst` on stand for.
template <typename Parameter, std::size_t kFirst, typename Arguments>
decltype(auto) convert(const Arguments& arguments) {
  using Plain = std::remove_cvref_t<Parameter>;
  if constexpr (std::is_base_of_v<Object, Plain>)
    return Plain::from(std::get<kFirst>(arguments));
  else
    return [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
      return Plain{std::get<kFirst + kIndex>(arguments)...};
    }(std::make_index_sequence<arityOf<Parameter>()>());
}

template <std::size_t kLeftOver, typename Result, typename... Parameters, typename... Arguments>
Result call(Result (*function)(Parameters...), const std::tuple<Arguments...>& arguments) {
  static_assert((arityOf<Parameters>() + ... + kLeftOver) == sizeof...(Arguments));
  static constexpr auto kFirst = [] {
    std::array<std::size_t, sizeof...(Parameters)> first{arityOf<Parameters>()...};
    std::exclusive_scan(first.begin(), first.end(), first.begin(), std::size_t{0});
    return first;
  }();
  return [&]<std::size_t... kIndex>(std::index_sequence<kIndex...>) {
    // Braces fix the order, so the first wrong handle decides the error.
    return std::apply(function,
                      std::tuple<decltype(convert<Parameters, kFirst[kIndex]>(arguments))...>{
                          convert<Parameters, kFirst[kIndex]>(arguments)...});
  }(std::index_sequence_for<Parameters...>());
}

template <typename Result, typename... Parameters>
Result resultOf(Result (*)(Parameters...));

template <auto kFunction, typename Result, typename... Arguments>
Result CL_API_CALL enter(Arguments... values) noexcept {
  constexpr std::size_t kCount = sizeof...(Arguments);
  const std::tuple<Arguments...> arguments{values...};
  if constexpr (std::is_pointer_v<Result>) {
    Outcome<Result> outcome;
    const cl_int status = statusOf([&] { outcome = {call<1>(kFunction, arguments)}; });
    if (cl_int* code = std::get<kCount - 1>(arguments))
      *code = status == CL_SUCCESS ? outcome.code : status;
    return outcome.result;
  } else if constexpr (std::is_same_v<decltype(resultOf(kFunction)), Answer>) {
    return statusOf([&] {
      call<3>(kFunction, arguments)
          .deliver(std::get<kCount - 3>(arguments), std::get<kCount - 2>(arguments),
                   std::get<kCount - 1>(arguments));
    });
  } else {
    return statusOf([&] { call<0>(kFunction, arguments); });
  }
}

template <auto kFunction>
struct Entry {
  template <typename Result, typename... Arguments>
  using Pointer = Result(CL_API_CALL*)(Arguments...);

  template <typename Result, typename... Arguments>
  constexpr operator Pointer<Result, Arguments...>() const {
    return enter<kFunction, Result, Arguments...>;
  }
};

} // namespace boundary

template <auto kFunction>
inline constexpr boundary::Entry<kFunction> entry; // NOLINT(*-naming): used as a function

// Each file fills the slots of the calls that it implements.
void addPlatformCalls(cl_icd_dispatch& table);
void addDeviceCalls(cl_icd_dispatch& table);
void addSubDeviceCalls(cl_icd_dispatch& table);
void addContextCalls(cl_icd_dispatch& table);
void addQueueCalls(cl_icd_dispatch& table);
void addEventCalls(cl_icd_dispatch& table);
void addBufferCalls(cl_icd_dispatch& table);
void addTransferCalls(cl_icd_dispatch& table);
void addImageCalls(cl_icd_dispatch& table);
void addImageTransferCalls(cl_icd_dispatch& table);
void addSamplerCalls(cl_icd_dispatch& table);
void addSharedMemoryCalls(cl_icd_dispatch& table);
void addProgramCalls(cl_icd_dispatch& table);
void addBuildCalls(cl_icd_dispatch& table);
void addKernelCalls(cl_icd_dispatch& table);
void addKernelQueries(cl_icd_dispatch& table);
void addLaunchCalls(cl_icd_dispatch& table);
void addAbsentCalls(cl_icd_dispatch& table);

} // namespace cw::opencl
