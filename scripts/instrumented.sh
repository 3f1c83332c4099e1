#!/usr/bin/env bash
# The builds that clang instruments. Run it as `./dev fuzz`, `./dev threads` or `./dev coverage`.
set -euo pipefail

# NAME FLAGS [CMAKE_OPTION...]
configure() {
  CC=clang CXX=clang++ cmake -S . -B "build/$1" -G Ninja --log-level=WARNING -DKUBELITH_TESTS=ON \
    -DCMAKE_BUILD_TYPE=Instrumented -DCMAKE_CXX_FLAGS_INSTRUMENTED="$2" "${@:3}"
}

fuzz_targets() { basename --suffix=.cpp fuzz/*.cpp; }

# What the fuzzer finds is kept in build/corpus, so one run goes on from the last.
seed_corpus() {
  python -m fuzz.seeds build/corpus
  cp -r fuzz/corpus build/
}

fuzz_one() {
  local name=$1 seconds=$2 log=build/fuzz/$1.log runs=-1
  # libFuzzer counts the inputs that it starts from among its runs.
  [[ -z ${FUZZ_RUNS:-} ]] || runs=$((FUZZ_RUNS + $(find "build/corpus/$name" -type f | wc -l)))
  # With as many features as the core has, weighing inputs by entropy would take most of the time.
  if "build/fuzz/bin/fuzz_$name" -seed=1 -runs="$runs" -max_total_time="$seconds" -timeout=60 -max_len=16384 -entropic=0 \
    -verbosity=0 -print_final_stats=1 -dict=build/fuzz/all.dict -artifact_prefix="build/fuzz/$name-" \
    "build/corpus/$name" 2>"$log"; then
    echo "fuzz: $name: $(awk '/number_of_executed_units/ {print $2}' "$log") runs, no finding"
  else
    tail -n 60 "$log"
    return 1
  fi
}

fuzz() {
  local seconds=${1:-60} names=("${@:2}") name status=0
  ((${#names[@]})) || mapfile -t names < <(fuzz_targets)
  configure fuzz "${FUZZ_FLAGS:--O1 -gline-tables-only}" -DKUBELITH_FUZZ=ON
  cmake --build build/fuzz --target "${names[@]/#/fuzz_}"
  cat fuzz/*.dict >build/fuzz/all.dict
  seed_corpus
  for name in "${names[@]}"; do fuzz_one "$name" "$seconds" || status=1; done
  return "$status"
}

threads() {
  configure threads '-fsanitize=thread -gline-tables-only'
  cmake --build build/threads --target threads_test kubelith_cli
  export TSAN_OPTIONS=halt_on_error=1:exitcode=66
  build/threads/bin/threads_test
  # These have many files, long lists and CRDs that load in the background.
  export KUBELITH=$PWD/build/threads/bin/kubelith
  pytest -q tests/cli/test_{validate,long_lists,kubeconform}.py
  # A request that may wait for a webhook leaves the event loop for a thread of its own.
  pytest -q tests/serve/test_webhooks.py
}

report_coverage() {
  local programs=(build/coverage/bin/*)
  "$(clang -print-prog-name=llvm-profdata)" merge -sparse "build/coverage/profiles/$1"-* -o "build/coverage/$1.profdata"
  "$(clang -print-prog-name=llvm-cov)" report "${programs[0]}" "${programs[@]/#/--object=}" --show-region-summary=false \
    --instr-profile="build/coverage/$1.profdata" --ignore-filename-regex=/gen/ core >"build/coverage/$1.txt"
  awk -v by="$1" '$1 == "TOTAL" {print "coverage: " by " reach " $7 " of " $5 " lines; see build/coverage/" by ".txt"}' \
    "build/coverage/$1.txt"
}

# The tests that count are those of the core and the command. The bindings' tests use the ordinary build.
coverage() {
  local profiles=$PWD/build/coverage/profiles name
  # Optimised, for the tests of stack use. The path is built in, since some tests clear the environment.
  configure coverage "-O2 -fprofile-instr-generate=$profiles/tests-%m.profraw -fcoverage-mapping" \
    -DKUBELITH_FUZZ=ON -DKUBELITH_SANITIZERS=
  cmake --build build/coverage --target all
  rm -rf "$profiles"
  KUBELITH=$PWD/build/coverage/bin/kubelith \
    pytest -q -p fuzz.harvest tests/test_{core,rules,served,cel_rules,crd_loading,conformance,decisions,allocation,key_pairs}.py \
    tests/test_{placement_room,release_1_37}.py tests/{cli,admission,policies,serve,limits,secrets,editor} \
    tests/typed/test_{explain,generate}.py
  seed_corpus
  for name in $(fuzz_targets); do
    LLVM_PROFILE_FILE=$profiles/fuzzers-%m.profraw "build/coverage/bin/fuzz_$name" -runs=0 "build/corpus/$name" 2>/dev/null
  done
  report_coverage tests
  report_coverage fuzzers
}

"$@"
