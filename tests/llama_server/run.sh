#!/usr/bin/env bash
# Builds llama-server with Guideway's patch, and tests it, the sampler and llama-cpp-python on a real
# model. It installs and downloads what is missing. Arguments go to pytest, as in: -m soak -s
set -euo pipefail
source "$(dirname "$0")/../../cmake/setup.sh"
install_packages patch
source "$root/tests/build.sh"
work=$root/build/llama_server
release=llama_cpp_python-0.3.38
pip=("$work/venv/bin/pip" --quiet --disable-pip-version-check)

[[ -x $work/venv/bin/pip ]] || python3 -m venv "$work/venv"
"${pip[@]}" install --no-compile -r tests/llama_server/requirements.txt

# The source of llama-cpp-python holds llama.cpp's, with its vocabularies and chat templates.
if ! cmp -s examples/llama_cpp/server.patch "$work/applied.patch"; then
  [[ -f $work/$release.tar.gz ]] ||
    "${pip[@]}" download --dest "$work" --no-deps --no-binary "${release%-*}" "${release/-/==}"
  rm -rf "${work:?}/$release" "$work/cmake"
  tar -xf "$work/$release.tar.gz" -C "$work" --no-same-owner --exclude .git
  patch --quiet -p1 -d "$work/$release/vendor/llama.cpp" <examples/llama_cpp/server.patch
  cp examples/llama_cpp/server.patch "$work/applied.patch"
fi

build_library
build_wheel
"${pip[@]}" install --force-reinstall --no-deps "$wheel"
cmake -S tests/llama_server -B "$work/cmake" --log-level=ERROR -DCMAKE_PREFIX_PATH="$prefix" \
  -DLLAMA_DIR="$work/$release/vendor/llama.cpp"
cmake --build "$work/cmake"
echo "Built in $SECONDS s"

# llama-cpp-python runs from its source, on the libraries that were just built.
export PYTHONPATH=$work/$release:$work/$release/vendor/llama.cpp/gguf-py
export LLAMA_CPP_LIB_PATH=$work/cmake/bin LLAMA_DIR=$work/$release/vendor/llama.cpp
export HF_HUB_DISABLE_TELEMETRY=1

(($#)) || "$work/cmake/llama_cpp_test" --gtest_brief=1
"$work/venv/bin/pytest" -q -c tests/llama_server/pytest.ini tests/llama_server "$@"
echo "Passed in $SECONDS s"
