#include "common/errors.hpp"
#include "common/paths.hpp"
#include "support/child.hpp"
#include "support/trace.hpp"

#include <nlohmann/json.hpp>

#include <list>
#include <set>
#include <thread>

namespace cw::test {
namespace {

using nlohmann::json;
using trace::Chain;
using trace::Span;

class Trace : public testing::Test {
protected:
  void traced(const std::function<void()>& body) const {
    inChild([&] {
      setVariable("CROSSWARP_TRACE", file);
      body();
    });
  }

  [[nodiscard]] json events(std::string_view phase = "X") const {
    json found = json::array();
    const json whole = json::parse(readText(file));
    for (const json& event : whole.at("traceEvents"))
      if (event.at("ph") == phase)
        found.push_back(event);
    return found;
  }

  const TemporaryFolder folder;
  const std::string file = folder.path() + "/a trace.json";
};

TEST_F(Trace, IsOffUnlessAskedFor) {
  inChild([] {
    setVariable("CROSSWARP_TRACE", "");
    Span(Chain::Compile, "parse").note("key", "value");
    EXPECT_FALSE(trace::enabled());
  });
}

TEST_F(Trace, SpansNestAndKeepTheirChainsApart) {
  const double before = trace::now() / 1e3;
  traced([] {
    const Span outer(Chain::Submit, "enqueue");
    Span(Chain::Compile, "parse", "a.cl").note("cache", "miss");
  });
  const json spans = events();
  ASSERT_EQ(spans.size(), 2U);
  const json& inner = spans[0];
  const json& outer = spans[1];
  EXPECT_EQ(inner["name"], "parse");
  EXPECT_EQ(inner["cat"], "compile");
  EXPECT_EQ(inner["args"], (json{{"subject", "a.cl"}, {"cache", "miss"}}));
  EXPECT_EQ(outer["cat"], "submit");
  EXPECT_NE(inner["tid"], outer["tid"]);
  EXPECT_LE(before, outer["ts"]);
  EXPECT_LE(outer["ts"], inner["ts"]);
  EXPECT_LE(inner["dur"], outer["dur"]);
  EXPECT_LE(outer["ts"], trace::now() / 1e3);
}

TEST_F(Trace, AnyTextMakesValidJson) {
  traced([] { const Span span(Chain::Compile, "parse", "\"\\\n\x01 é \xff"); });
  EXPECT_EQ(events().at(0)["args"]["subject"], "\"\\\n\x01 é \uFFFD");
}

TEST_F(Trace, ADevicesSpanIsInMicrosecondsOnItsOwnTrack) {
  traced([] { trace::recordDeviceSpan("queue 1", "execute", 5000, 7500, {{"subject", "add"}}); });
  const json span = events().at(0);
  EXPECT_EQ(span["ts"], 5);
  EXPECT_EQ(span["dur"], 2.5);
  EXPECT_EQ(span["cat"], "submit");
  const json track = events("M").back();
  EXPECT_EQ(track["tid"], span["tid"]);
  EXPECT_EQ(track["args"]["name"], "queue 1");
}

TEST_F(Trace, ALaterRunReplacesAnEarlierOne) {
  traced([] { const Span span(Chain::Compile, "first"); });
  traced([] { const Span span(Chain::Compile, "second"); });
  ASSERT_EQ(events().size(), 1U);
  EXPECT_EQ(events()[0]["name"], "second");
}

TEST_F(Trace, ProcessesAndThreadsShareOneFileAndLoseNothing) {
  traced([&] {
    trace::collectFromChildren(file);
    std::list<Child> children;
    for (int process = 0; process < 4; ++process)
      children.emplace_back([] {
        std::list<std::jthread> threads;
        for (int thread = 0; thread < 3; ++thread)
          threads.emplace_back([] {
            for (int i = 0; i < 20; ++i)
              const Span span(Chain::Submit, "wait");
          });
      });
  });
  std::multiset<std::pair<int, int>> tracks;
  for (const json& span : events())
    tracks.emplace(span["pid"], span["tid"]);
  EXPECT_EQ(tracks.size(), 4U * 3 * 20);
  for (const auto& track : tracks)
    ASSERT_EQ(tracks.count(track), 20U);
}

TEST_F(Trace, AForkDoesNotRepeatItsParentsSpans) {
  traced([] {
    for (int i = 0; i < 2; ++i)
      const Span span(Chain::Submit, "parent");
    inChild([] { const Span span(Chain::Submit, "child"); });
  });
  std::multiset<std::string> names;
  for (const json& span : events())
    names.emplace(span["name"]);
  EXPECT_EQ(names, (std::multiset<std::string>{"child", "parent", "parent"}));
}

TEST_F(Trace, AFileThatCannotBeWrittenIsReportedAndTheProgramGoesOn) {
  const std::string unwritable = file + "/trace.json";
  inChild([&] {
    setVariable("CROSSWARP_TRACE", unwritable);
    testing::internal::CaptureStderr();
    EXPECT_FALSE(trace::enabled());
    EXPECT_TRUE(contains(testing::internal::GetCapturedStderr(), unwritable));
  });
  EXPECT_TRUE(contains(errorOf(ErrorKind::Io, [&] { trace::collectFromChildren(unwritable); }),
                       "No such file or directory"));
}

} // namespace
} // namespace cw::test
