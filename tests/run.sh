#!/usr/bin/env bash
# Installs what is missing, then runs the C++ and Python tests. Arguments go to CMake.
# More tests run if there is outside data: see data.sh.
set -euo pipefail
source "$(dirname "$0")/../cmake/setup.sh"
install_packages libbenchmark-dev libcli11-dev libgmock-dev libgtest-dev python3-dev python3-venv \
  xz-utils
source "$root/tests/data.sh"
cd "$root"

cmake -B build/release --log-level=WARNING -DCMAKE_UNITY_BUILD=ON \
  -DGUIDEWAY_TEST_DATA="$GUIDEWAY_TEST_DATA" "$@"
cmake --build build/release
ctest --test-dir build/release --output-on-failure -j "$CMAKE_BUILD_PARALLEL_LEVEL"

[[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
echo "Building the Python package"
build/venv/bin/pip install --quiet --disable-pip-version-check '.[test]'
build/venv/bin/pytest -q
