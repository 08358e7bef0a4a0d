# Builds what the test scripts share. They source this after cmake/setup.sh.

install_packages libbenchmark-dev libcli11-dev libgmock-dev libgtest-dev python3-dev python3-venv \
  xz-utils
source "$root/tests/data.sh"
cd "$root"

# Builds build/release and installs it in `prefix`. Arguments go to CMake.
prefix=$root/build/prefix
build_library() {
  cmake -B build/release --log-level=WARNING -DCMAKE_UNITY_BUILD=ON \
    -DGUIDEWAY_TEST_DATA="$GUIDEWAY_TEST_DATA" "$@"
  cmake --build build/release
  cmake --install build/release --prefix "$prefix" >/dev/null
}

# Sets `wheel`, which links that library. It is built again only if a source is newer.
build_wheel() {
  local sources=(CMakeLists.txt pyproject.toml cmake include src)
  [[ -x build/venv/bin/pip ]] || python3 -m venv build/venv
  wheel=$(echo "$root"/build/wheel/guideway-*.whl)
  [[ -f $wheel && -z $(find "${sources[@]}" -newer "$wheel" -print -quit) ]] && return
  echo "Building the Python package"
  rm -rf build/wheel
  build/venv/bin/pip wheel --quiet --disable-pip-version-check --no-deps -w build/wheel . \
    --config-settings cmake.source-dir=src/python \
    --config-settings cmake.define.guideway_ROOT="$prefix"
  wheel=$(echo "$root"/build/wheel/guideway-*.whl)
}
