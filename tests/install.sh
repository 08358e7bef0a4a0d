#!/usr/bin/env bash
# Gets the last commit as its users would, in a temporary folder, and runs the main loop each time.
# Name some ways to try only those: tests/install.sh wheel git package fetch
# It builds the library once for each, with the CXX, CXXFLAGS and CMAKE_BUILD_TYPE of the caller.
set -euo pipefail
source "$(dirname "$0")/../cmake/setup.sh"
install_packages git libcli11-dev python3-dev python3-venv
unset CMAKE_PREFIX_PATH PKG_CONFIG_PATH PYTHONPATH
export CMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE:-Release}
export SKBUILD_CMAKE_BUILD_TYPE=$CMAKE_BUILD_TYPE CMAKE_ARGS=-DCMAKE_UNITY_BUILD=ON
export PIP_QUIET=1 PIP_DISABLE_PIP_VERSION_CHECK=1

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
git clone --quiet "$root" repository
commit=$(git -C repository rev-parse HEAD)
mkdir host
cp repository/tests/package/CMakeLists.txt repository/examples/quickstart.cc host
cp repository/tests/package/main_loop.py .

# Installs a requirement, and nothing else, in a new environment.
run_python() {
  python3 -m venv "$1"
  "$1/bin/pip" install --no-cache-dir "$2"
  "$1/bin/python" -I main_loop.py
}

build() {
  cmake -S "$1" -B "$2" --log-level=WARNING -DCMAKE_UNITY_BUILD=ON "${@:3}"
  cmake --build "$2"
} >&2

run_host() {
  build host "$@"
  "$1/host" | python3 -c 'import json, sys; print(json.load(sys.stdin)["priority"])'
}

way_wheel() {
  python3 -m venv builder
  builder/bin/pip install build
  builder/bin/python -m build --outdir dist repository >&2 # It builds the wheel from the sdist.
  run_python wheel dist/*.whl
}

way_git() {
  run_python git "git+file://$work/repository@$commit"
}

# The tests cover the static package, so this one is shared.
way_package() {
  git clone --quiet repository source
  build source source/build -DGUIDEWAY_SHARED=ON -DGUIDEWAY_BUILD_TESTS=OFF \
    -DGUIDEWAY_BUILD_BENCHMARKS=OFF -DGUIDEWAY_BUILD_EXAMPLES=OFF
  cmake --install source/build --prefix "$work/prefix" >&2
  rm -rf source
  run_host package -DCMAKE_PREFIX_PATH="$work/prefix"
  prefix/bin/guideway sample --choice installed
}

way_fetch() {
  run_host fetch -DGUIDEWAY_URL="file://$work/repository" -DGUIDEWAY_TAG="$commit"
}

(($#)) || set -- wheel git package fetch
for way; do
  echo "== $way (at $SECONDS s)"
  "way_$way"
done
echo "== passed in $SECONDS s"
