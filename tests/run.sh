#!/usr/bin/env bash
# Installs what is missing, then runs the C++ and Python tests. Arguments go to CMake.
# More tests run if there is outside data: see data.sh.
set -euo pipefail
source "$(dirname "$0")/../cmake/setup.sh"
source "$root/tests/build.sh"

build_library "$@"
ctest --test-dir build/release --output-on-failure -j "$CMAKE_BUILD_PARALLEL_LEVEL"

build_wheel
install=(build/venv/bin/pip install --quiet --disable-pip-version-check)
"${install[@]}" --force-reinstall --no-deps "$wheel"
"${install[@]}" "${wheel}[test]"
build/venv/bin/pytest -q --numprocesses auto --maxprocesses 4
