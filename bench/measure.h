// What the benchmarks share. They take CPU time, and the best of several rounds, so that other load counts little.
#pragma once

#include <algorithm>
#include <cstdio>
#include <ctime>
#include <fstream>
#include <functional>
#include <iterator>
#include <stdexcept>
#include <string>
#include <vector>

namespace kubelith::bench {

inline std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline double cpu_seconds(const std::function<void()>& work) {
  const std::clock_t start = std::clock();
  work();
  return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

struct Contestant {
  const char* name;
  std::function<void()> run;
};

// Runs the contestants in turn, and prints the speed of each as a ratio to the first.
inline void compare(const char* title, const std::vector<Contestant>& contestants, int rounds = 15) {
  std::vector<double> best(contestants.size(), 1e9);
  for (int round = 0; round < rounds; ++round) {
    for (size_t i = 0; i < best.size(); ++i) best[i] = std::min(best[i], cpu_seconds(contestants[i].run));
  }
  std::printf("%s\n", title);
  for (size_t i = 0; i < best.size(); ++i) {
    std::printf("  %-40s %9.2f ms %7.2fx\n", contestants[i].name, best[i] * 1e3, best[0] / best[i]);
  }
}

}  // namespace kubelith::bench
