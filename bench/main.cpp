// The benchmark's worker: a plain OpenCL program on the first platform that the loader offers.
// bench/run starts one for each platform, and has them take turns.
#include "overheads.hpp"
#include "workloads.hpp"

#include <iostream>
#include <map>
#include <optional>
#include <regex>
#include <sstream>
#include <stdexcept>

namespace cw::bench {
namespace {

constexpr const char* kUsage = R"(Usage: crosswarp-bench < COMMANDS

Answers each line with one that begins "ok" or "failed", its fields parted by tabs. Times are in
seconds. `./dev bench` drives it.

  list                   the name and kind of each workload
  open                   make a context; the time, then the platform, device and driver
  prepare NAME SIZES [swapped]
                         build and check a workload at small, cpu or gpu sizes, perhaps with int
                         and size_t swapped for its ids; its bytes and operations
  time SECONDS           run it for about that long; the least time of a pass
  check                  check it again
  first-result           the time from a small kernel's source to its result
  first-large-result     the same for a large kernel
  latency                the time to launch and wait
  dependent              the time of 10,000 dependent launches
  memory                 resident MiB after 100,000 launches and a million, then after 1,000 and
                         10,000 cycles that build, launch and release
  cuda-latency           the time to launch and wait with NVIDIA's driver API
)";

Workloads allWorkloads() {
  Workloads all;
  for (const Workloads& some :
       {streamingWorkloads(), cooperativeWorkloads(), gridWorkloads(), mathsWorkloads(),
        irregularWorkloads(), vectorWorkloads(), applicationWorkloads()})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

/// Short passes are timed in batches, so that the wait at the end does not count for much.
double bestPass(const Job& job, double budget) {
  constexpr double kBatchSeconds = 2e-3;
  double spent = secondsOf([&] { job.run(1); }), best = spent;
  do {
    const int passes = std::clamp(kBatchSeconds / best, 1.0, 100.0);
    const double seconds = secondsOf([&] { job.run(passes); });
    best = std::min(best, seconds / passes);
    spent += seconds;
  } while (spent < budget);
  return best;
}

std::string swapIdTypes(const std::string& source) {
  const std::regex declaration(R"(\b(int|size_t)( \w+ = get_))");
  return std::regex_replace(source, declaration,
                            source.find("size_t") == std::string::npos ? "size_t$2" : "int$2");
}

class Worker {
public:
  void answer(std::istream& request, std::ostream& reply) {
    std::string command;
    request >> command;
    if (command == "list") {
      for (const Workload& workload : allWorkloads())
        reply << '\t' << workload.name << '\t' << workload.kind;
    } else if (command == "open") {
      reply << '\t' << secondsOf([&] { session(); }) << '\t' << session().describe();
    } else if (command == "prepare") {
      prepare(request);
      reply << '\t' << job().bytes() << '\t' << job().flops();
    } else if (double budget = 0; command == "time" && request >> budget) {
      reply << '\t' << bestPass(job(), budget);
    } else if (command == "check") {
      job().check();
    } else if (command == "first-result") {
      reply << '\t' << firstResult(session());
    } else if (command == "first-large-result") {
      reply << '\t' << firstLargeResult(session());
    } else if (command == "latency") {
      reply << '\t' << launchLatency(session());
    } else if (command == "dependent") {
      reply << '\t' << dependentLaunches(session());
    } else if (command == "memory") {
      for (const Growth growth : {growthOverLaunches(session()), growthOverBuilds(session())})
        reply << '\t' << growth.early << '\t' << growth.last;
    } else if (command == "cuda-latency") {
      reply << '\t' << cudaDriverLatency();
    } else {
      throw std::runtime_error("not a command; see --help");
    }
  }

private:
  const Session& session() { return session_ ? *session_ : session_.emplace(); }

  [[nodiscard]] const Job& job() const {
    if (!job_)
      throw std::runtime_error("no workload is prepared");
    return *job_;
  }

  void prepare(std::istream& request) {
    std::string name, sizes, ids;
    request >> name >> sizes >> ids;
    job_.reset();
    const Workloads all = allWorkloads();
    const auto workload = std::ranges::find(all, name, &Workload::name);
    const std::map<std::string, Sizes> known{
        {"small", Sizes::Small}, {"cpu", Sizes::Cpu}, {"gpu", Sizes::Gpu}};
    if (workload == all.end() || !known.contains(sizes))
      throw std::runtime_error("prepare takes a workload's name, then small, cpu or gpu");
    const std::string source = kernelSource(name);
    auto job = std::make_unique<Job>(
        session(), name, ids == "swapped" ? swapIdTypes(source) : source, known.at(sizes));
    workload->prepare(*job);
    job->check();
    job_ = std::move(job);
  }

  std::optional<Session> session_;
  std::unique_ptr<Job> job_;
};

} // namespace
} // namespace cw::bench

int main(int argc, char** argv) {
  if (argc > 1) {
    std::cout << cw::bench::kUsage;
    return std::string_view(argv[1]) == "--help" ? 0 : 2;
  }
  cw::bench::Worker worker;
  bool failed = false;
  for (std::string line; std::getline(std::cin, line);) {
    std::istringstream request(line);
    std::ostringstream reply;
    try {
      worker.answer(request, reply);
      std::cout << "ok" << reply.str() << '\n';
    } catch (const std::exception& error) {
      std::string message = error.what();
      std::ranges::replace(message, '\n', ' ');
      std::cout << "failed\t" << message << '\n';
      failed = true;
    }
    std::cout.flush();
  }
  return failed ? 1 : 0;
}
