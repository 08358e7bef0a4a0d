"""The models and servers of these tests. run.sh builds the server and sets the variables."""

import contextlib
import os
import socket
import subprocess
import time
from pathlib import Path

import models
import openai
import pytest

LLAMA = Path(os.environ["LLAMA_DIR"])
PROGRAMS = Path(os.environ["LLAMA_CPP_LIB_PATH"])
HERMES = LLAMA / "models/templates/Qwen-Qwen2.5-7B-Instruct.jinja"


def cached_model(name, write, *arguments):
    path = PROGRAMS.parents[1] / name
    if not path.exists() or path.stat().st_mtime < Path(models.__file__).stat().st_mtime:
        write(path.with_suffix(".part"), *arguments)
        path.with_suffix(".part").replace(path)
    return path


@pytest.fixture(scope="session")
def smollm2():
    return cached_model("smollm2.gguf", models.write_smollm2)


@pytest.fixture(scope="session")
def random_llama2():
    vocabulary = LLAMA / "models/ggml-vocab-llama-spm.gguf"
    return cached_model("random-llama2.gguf", models.write_random_llama2, vocabulary)


class Server:
    def __init__(self, process, port):
        self.process = process
        self.client = openai.OpenAI(
            base_url=f"http://127.0.0.1:{port}/v1",
            api_key="none",
            max_retries=0,
            timeout=120,
            http_client=openai.DefaultHttpxClient(trust_env=False),
        )

    def chat(self, prompt, extra=None, **options):
        messages = [{"role": "user", "content": prompt}] if isinstance(prompt, str) else prompt
        options = {"max_tokens": 80, "temperature": 0, **options}
        return self.client.chat.completions.create(
            model="model", messages=messages, extra_body=extra, **options
        )

    def complete(self, prompt, extra=None, **options):
        options = {"max_tokens": 80, "temperature": 0, **options}
        return self.client.completions.create(
            model="model", prompt=prompt, extra_body=extra, **options
        )

    def own_route(self, path, body=None):
        """One of llama-server's routes outside /v1."""
        url = str(self.client.base_url.join(path))
        if body is None:
            return self.client.get(url, cast_to=object)
        return self.client.post(url, body=body, cast_to=object)

    def tokens(self, text):
        return self.own_route("/tokenize", {"content": text})["tokens"]

    def wait_until_idle(self, seconds):
        deadline = time.monotonic() + seconds
        while True:
            assert self.process.poll() is None, "the server has ended"
            with contextlib.suppress(openai.APIError):
                if not any(slot["is_processing"] for slot in self.own_route("/slots")):
                    return
            assert time.monotonic() < deadline, "the server is still busy"
            time.sleep(0.1)


@contextlib.contextmanager
def serve(name, model, *options):
    """Its log is kept beside the models."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [PROGRAMS / "llama-server", "--model", model, "--host", "127.0.0.1", "--port", port]
    command += ["--offline", "--no-webui", "--threads", 1, "--parallel", 4, "--ctx-size", 4096]
    command += ["--cache-ram", 0, *options]
    with (model.parent / f"{name}.log").open("w") as log:
        process = subprocess.Popen(map(str, command), stdout=log, stderr=log)
    try:
        server = Server(process, port)
        server.wait_until_idle(60)
        yield server
        server.wait_until_idle(10)
    finally:
        process.kill()
        process.wait()


@pytest.fixture(scope="session")
def server(smollm2):
    """Calls tools as Hermes does."""
    with serve("hermes", smollm2, "--chat-template-file", HERMES) as it:
        yield it


@pytest.fixture(scope="session")
def drafting_server(smollm2):
    options = ["--chat-template-file", HERMES, "--spec-type", "ngram-simple"]
    options += ["--spec-ngram-simple-size-n", 2, "--spec-ngram-simple-size-m", 4]
    with serve("drafting", smollm2, *options) as it:
        yield it


@pytest.fixture(scope="session")
def thinking_server(smollm2):
    """Thinks, and writes a tool's arguments as XML."""
    template = LLAMA / "models/templates/Qwen3.5-4B.jinja"
    with serve("thinking", smollm2, "--chat-template-file", template) as it:
        yield it


@pytest.fixture(scope="session")
def sentencepiece_server(random_llama2):
    with serve("sentencepiece", random_llama2) as it:
        yield it
