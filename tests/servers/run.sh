#!/usr/bin/env bash
# Installs vLLM or SGLang into build/, and tests its plugin: through the engine's own classes, and
# then in a live server on a CPU. It needs Linux, and about 10 GB for each release.
#
#   tests/servers/run.sh vllm|sglang[==VERSION] [PYTEST_ARGUMENT...]
set -euo pipefail
source "$(dirname "$0")/../../cmake/setup.sh"
install_packages iproute2 util-linux
source "$root/tests/build.sh"

release=${1:?name an engine: vllm or sglang}
shift
case $release in
  vllm) release=vllm==0.36.0 ;;
  sglang) release=sglang==1.0.1 ;;
esac
engine=${release%%==*} venv=build/${release/==/-}

install_engine() {
  if [[ $engine == vllm ]]; then
    "${uv[@]}" "$release"
  else
    # Left out are its GPU kernels, which are large and cannot be imported without a GPU.
    local kernels='sgl-|sglang-kernel|flash|humming|nvidia-|nvshmem|quack|tilelang|cuda-|torch_memory'
    "${uv[@]}" --no-deps "$release"
    sed -n '/extra ==/d; s/^Requires-Dist: //p' "$venv"/lib/*/site-packages/sglang-*/METADATA |
      grep -viE "^($kernels|modelscope|tml-renderers)" | "${uv[@]}" --requirements -
  fi
  "${uv[@]}" jsonschema openai pytest
}

uv=(build/venv/bin/uv pip install --quiet --python "$venv")
if [[ ! -e $venv/installed ]] && (($(df --output=avail -BG . | tail -n 1 | tr -dc 0-9) < 14)); then
  echo "The tests of $engine were not run: they need 14 GB of free disk."
  exit
fi
build_library
build_wheel
build/venv/bin/pip install --quiet --disable-pip-version-check uv
if [[ ! -e $venv/installed ]]; then
  python3 -m venv --without-pip "$venv"
  install_engine
  touch "$venv/installed"
fi
"${uv[@]}" --reinstall --no-deps "$wheel"

export HF_HUB_DISABLE_TELEMETRY=1 VLLM_NO_USAGE_STATS=1 DO_NOT_TRACK=1
"$venv/bin/python" -c 'import huggingface_hub as hub
hub.snapshot_download("HuggingFaceTB/SmolLM2-135M-Instruct", allow_patterns=["*.json", "*.safetensors"])'

# A network of its own, with loopback alone. vLLM can do without: it listens only where it is told.
alone=(unshare --net --map-root-user bash -c 'ip link set lo up && exec "$@"' -)
[[ $engine == sglang ]] || "${alone[@]}" true 2>/dev/null || alone=()
(($#)) || set -- tests/servers
HF_HUB_OFFLINE=1 "${alone[@]}" "$venv/bin/pytest" -q "$@"
