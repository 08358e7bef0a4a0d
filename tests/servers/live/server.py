"""Starts the installed engine as a server on a CPU, with stand-ins for its missing kernels."""

import contextlib
import importlib.util
import json
import os
import signal
import socket
import subprocess
import sys
import time
from pathlib import Path

import openai
import psutil

HERE = Path(__file__).parent
ENGINE = "vllm" if importlib.util.find_spec("vllm") else "sglang"
IS_VLLM = ENGINE == "vllm"
ENVIRONMENT = {
    **dict.fromkeys(["VLLM_HOST_IP", "SGLANG_HOST_IP"], "127.0.0.1"),
    **dict.fromkeys(["VLLM_NO_USAGE_STATS", "DO_NOT_TRACK", "HF_HUB_DISABLE_TELEMETRY"], "1"),
    **dict.fromkeys(["HF_HUB_OFFLINE", "OMP_NUM_THREADS", "TORCHDYNAMO_DISABLE"], "1"),
    **dict.fromkeys(["TRITON_INTERPRET", "SGLANG_USE_CPU_ENGINE"], "1"),
    "GLOO_SOCKET_IFNAME": "lo",
    "CUDA_VISIBLE_DEVICES": "",
    "VLLM_TARGET_DEVICE": "cpu",
    "VLLM_CPU_OMP_THREADS_BIND": "nobind",
}


def command(folder, settings):
    program, given = str(Path(sys.executable).with_name(ENGINE)), json.dumps({"guideway": settings})
    if IS_VLLM:
        return [
            *(program, "serve", folder, "--structured-outputs-config.backend=guideway"),
            *("--additional-config", given, "--max-model-len=2048", "--max-num-seqs=32"),
            *("--worker-cls=torch_worker.Worker", "--enforce-eager", '-cc.custom_ops=["none"]'),
            *("--kv-cache-memory-bytes=500000000", "--kernel-config.enable_jit_warmup=false"),
        ]
    return [
        *(program, "serve", "--model-path", folder, "--grammar-backend=guideway"),
        *("--json-model-override-args", given, "--context-length=2048"),
        *("--device=cpu", "--attention-backend=torch_native", "--max-total-tokens=16384"),
        *("--max-running-requests=32", "--enable-metrics"),
    ]


class Server:
    def __init__(self, process, port, log):
        self.process, self.log, self.url = process, log, f"http://127.0.0.1:{port}"
        self.client = openai.OpenAI(base_url=f"{self.url}/v1", api_key="none", max_retries=0)

    def wait_until_ready(self):
        for _ in range(600):
            assert self.process.poll() is None, self.log.read_text()[-6000:]
            with contextlib.suppress(openai.APIError):
                self.client.completions.create(model="m", prompt="Hi", max_tokens=1)
                return
            time.sleep(0.5)
        raise TimeoutError(self.log.read_text()[-6000:])

    def resident_mib(self):
        parent = psutil.Process(self.process.pid)
        return sum(p.memory_info().rss for p in [parent, *parent.children(recursive=True)]) >> 20

    def chat(self, prompt="Answer.", *, constraint=None, in_time=None, extra=None, **options):
        """`constraint` is as in vLLM's `structured_outputs`."""
        body = dict(extra or {})
        if constraint and IS_VLLM:
            body["structured_outputs"] = constraint
        elif constraint:
            body |= {{"grammar": "ebnf"}.get(kind, kind): text for kind, text in constraint.items()}
        if in_time is not None:
            member = "vllm_xargs" if IS_VLLM else "custom_params"
            body[member] = body.get(member, {}) | {"guideway_finish_in_time": in_time}
        messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
        options = {"max_tokens": 48, "temperature": 0} | options
        return self.client.chat.completions.create(
            model="m", messages=messages, extra_body=body, **options
        )


@contextlib.contextmanager
def serve(folder, settings, *flags):
    # SGLang opens one listener on every address, whatever --host says.
    assert IS_VLLM or socket.if_nameindex() == [(1, "lo")], "run these tests through run.sh"
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1] % 10_000 + 20_000  # SGLang takes others that are far above.
    common = ["--served-model-name=m", "--host=127.0.0.1", f"--port={port}", "--dtype=bfloat16"]
    arguments = [*command(str(folder), settings), *common, f"--chat-template={HERE}/tools.jinja"]
    path = os.pathsep.join(filter(None, [str(HERE / "cpu"), os.environ.get("PYTHONPATH")]))
    log = folder / "server.log"
    with log.open("w") as file:
        process = subprocess.Popen(
            [*arguments, *flags],
            env=os.environ | ENVIRONMENT | {"PYTHONPATH": path},
            stdout=file,
            stderr=file,
            start_new_session=True,
        )
    try:
        server = Server(process, port, log)
        server.wait_until_ready()
        yield server
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()
