// What passes between a running pipeline and its caller: handlers, C functions and bounds queries.
#include "pipeline/helpers.hpp"

namespace cw::test {
using namespace Halide;
namespace {

struct Recorder : JITUserContext {
  Recorder() {
    handlers.custom_print = handlers.custom_error = [](JITUserContext* own, const char* text) {
      static_cast<Recorder*>(own)->said += text;
    };
    handlers.custom_malloc = [](JITUserContext* own, size_t bytes) {
      ++static_cast<Recorder*>(own)->allocations;
      static_cast<Recorder*>(own)->bytes = bytes;
      return std::malloc(bytes);
    };
    handlers.custom_free = [](JITUserContext* own, void* memory) {
      ++static_cast<Recorder*>(own)->frees;
      std::free(memory);
    };
  }
  std::string said;
  int allocations = 0;
  int frees = 0;
  size_t bytes = 0; ///< Of the last allocation.
};

class Handlers : public testing::Test {
public:
  Var x{"x"}, y{"y"};
  Func f, g;
  Recorder recorder;
};

TEST_F(Handlers, TakeMessagesAndFreeMemoryOnFailure) {
  f(x) = print_when(x == 1, x, "is one");
  g(x) = require(x < 3, f(x), "not", x);
  f.compute_root();
  g.realize(&recorder, {5});
  EXPECT_EQ(recorder.said, "1 is one\na requirement failed: not 3");
  EXPECT_EQ(recorder.allocations, 1);
  EXPECT_EQ(recorder.frees, 1);
}

TEST_F(Handlers, FallBackOnTheSharedDefaults) {
  using Shared = Internal::JITSharedRuntime;
  f(x) = print(x);
  f.parallel(x);
  Shared::set_default_handlers(std::exchange(recorder.handlers, {}));
  const int threads = Shared::set_num_threads(1);
  f.realize(&recorder, {4});
  EXPECT_EQ(Shared::set_num_threads(threads), 1);
  EXPECT_NE(Shared::set_default_handlers({}).custom_print, nullptr);
  EXPECT_EQ(recorder.said, "0\n1\n2\n3\n");
}

TEST_F(Handlers, SeeHoistedStorageAllocatedOnce) {
  f(x, y) = x + y;
  g(x, y) = f(x, y) + f(x + 1, y);
  f.compute_at(g, y).store_in(MemoryType::Heap);
  g.realize(&recorder, {9, 6});
  EXPECT_EQ(std::exchange(recorder.allocations, 0), 6);
  f.hoist_storage_root();
  EXPECT_TRUE(
      holds<int>(g.realize(&recorder, {9, 6}), [](int i, int j) { return (2 * (i + j)) + 1; }));
  EXPECT_EQ(recorder.allocations, 1);
  EXPECT_EQ(recorder.frees, 7);
}

TEST_F(Handlers, SeeNoPaddingBetweenInterleavedPixels) {
  f(x, y) = x + y;
  g(x, y) = f(x, y);
  f.compute_root().reorder_storage(y, x);
  g.realize(&recorder, {1000, 3});
  EXPECT_LT(recorder.bytes, 4000 * sizeof(int));
}

TEST_F(Handlers, SeeFusedStagesTakeTurns) {
  Func a("a");
  Func b("b");
  a(x) = x;
  b(x) = x * 10;
  g(x) = a(x) + b(x) + b(x + 1);
  a.compute_root().trace_stores();
  b.compute_root().trace_stores().compute_with(a, x);
  recorder.handlers.custom_trace = [](JITUserContext* own, const halide_trace_event_t* event) {
    if (event->event == halide_trace_store)
      static_cast<Recorder*>(own)->said += event->func[0] + std::to_string(event->coordinates[0]);
    return 0;
  };
  EXPECT_TRUE(holds<int>(g.realize(&recorder, {2}), [](int i, int) { return (21 * i) + 10; }));
  EXPECT_EQ(recorder.said, "a0b0a1b1b2");
}

TEST_F(Handlers, SeeAsyncStagesAsTasks) {
  Func h;
  f(x) = x;
  g(x) = x * x;
  h(x) = f(x) + g(x);
  f.compute_root().async();
  g.compute_root();
  recorder.handlers.custom_do_par_for = [](JITUserContext* own, JITHandlers::Task task, int first,
                                           int count, uint8_t* closure) {
    static_cast<Recorder*>(own)->said += std::to_string(count);
    while (count-- > 0)
      task(own, first + count, closure);
    return 0;
  };
  EXPECT_TRUE(holds<int>(h.realize(&recorder, {5}), [](int i, int) { return i + (i * i); }));
  EXPECT_EQ(recorder.said, "2");
}

TEST_F(Handlers, CallCFunctionsWithTheContext) {
  f(x) = Internal::Call::make(Int(32), "note", {user_context_value(), x}, Internal::Call::Extern);
  f.vectorize(x, 2);
  f.set_jit_externs({{"note", +[](Recorder* own, int value) {
                        own->said += std::to_string(value);
                        return -value;
                      }}});
  EXPECT_TRUE(holds<int>(f.realize(&recorder, {4}), [](int i, int) { return -i; }));
  EXPECT_EQ(recorder.said, "0123");
}

TEST_F(Handlers, AnswerBoundsQueries) {
  ImageParam input(Float(32), 2);
  f(x, y) = input(x - 1, 2 * y) + input(x + 2, 2 * y);
  f.vectorize(x, 8, TailStrategy::RoundUp);
  f.infer_input_bounds({10, 3});
  const Buffer<> needed = input.get();
  EXPECT_EQ((std::array{needed.left(), needed.right(), needed.top(), needed.bottom()}),
            (std::array{-1, 17, 0, 4}));

  // The output is made larger in the same way, and then cropped.
  const Buffer<float> output = f.realize({10, 3});
  EXPECT_EQ(output.width(), 10);
  EXPECT_EQ(output.stride(1), 16);
}

} // namespace
} // namespace cw::test
