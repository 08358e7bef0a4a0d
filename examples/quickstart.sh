#!/usr/bin/env bash
# Installs what is missing, then builds and runs the quickstart: quickstart.sh [tokenizer.json]
set -euo pipefail

# Only the ticket goes to standard output.
{
  source "$(dirname "$0")/../cmake/setup.sh"
  cmake -S "$root" -B "$root/build/quickstart" --log-level=WARNING -DCMAKE_UNITY_BUILD=ON \
    -DGUIDEWAY_BUILD_TESTS=OFF -DGUIDEWAY_BUILD_BENCHMARKS=OFF -DGUIDEWAY_BUILD_CLI=OFF
  cmake --build "$root/build/quickstart" --target quickstart
} >&2
exec "$root/build/quickstart/examples/quickstart" "$@"
