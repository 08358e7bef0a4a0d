"""One engine in a process of its own, so that a crash or a stall costs one input."""

import gc
import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, TypeVar

from .cases import TokenTable
from .engine import Engine
from .peers import ENGINES

T = TypeVar("T")

ONE_THREAD = ("RAYON_NUM_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
START_SECONDS = 120
# A process that is stuck may use no CPU, so waiting has a limit too.
WAIT_PER_CPU_SECOND = 30


class Lost(Exception):
    """The process is gone. The message is "timeout" or "crash"."""


def _megabytes(pid: int, field: str) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.split(f"{field}:")[1].split()[0]) * 1024 / 1e6


def _serve(connection: Connection, name: str, table: TokenTable) -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Peers print warnings and panics. Their errors come back as outcomes.
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    try:
        idle_megabytes = _megabytes(os.getpid(), "VmRSS")
        engine = ENGINES[name](table)
        gc.disable()
        connection.send(idle_megabytes)
        while True:
            connection.send(connection.recv()(engine))
    except EOFError:
        pass
    except Exception as error:
        connection.send(RuntimeError(f"{name}: {error!r}"))


class Worker:
    def __init__(self, name: str, table: TokenTable) -> None:
        os.environ.update(dict.fromkeys(ONE_THREAD, "1"))
        # XGrammar takes seconds to import, so its workers are forked from a process that has it.
        context: Any = multiprocessing.get_context("forkserver" if "xgrammar" in name else "spawn")
        context.set_forkserver_preload(["xgrammar"])
        self._connection, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs, name, table), daemon=True)
        self._process.start()
        theirs.close()
        self._idle_megabytes = self._receive(START_SECONDS)
        self.pin(1)

    def pin(self, cores: int) -> None:
        """Keeps all of its threads on the first cores, which every engine shares."""
        allowed = sorted(os.sched_getaffinity(0))[:cores]
        for thread in Path(f"/proc/{self._process.pid}/task").iterdir():
            with suppress(ProcessLookupError):  # The thread has ended.
                os.sched_setaffinity(int(thread.name), allowed)

    def call(self, task: Callable[[Engine], T], cpu_seconds: float) -> T:
        """Runs a task that can be pickled. After `Lost`, the worker is closed."""
        self._connection.send(task)
        result: T = self._receive(cpu_seconds)
        return result

    def megabytes(self) -> dict[str, float]:
        """What the whole process had resident at its peak, and before it made its engine."""
        return {"peak": _megabytes(self._process.pid, "VmHWM"), "idle": self._idle_megabytes}

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._connection.close()

    def _cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def _receive(self, cpu_seconds: float) -> Any:
        try:
            cpu_limit = self._cpu_seconds() + cpu_seconds
            deadline = time.monotonic() + cpu_seconds * WAIT_PER_CPU_SECOND
            while not self._connection.poll(0.1):
                if self._cpu_seconds() > cpu_limit or time.monotonic() > deadline:
                    raise TimeoutError
            result = self._connection.recv()
        except (EOFError, OSError) as error:
            self.close()
            raise Lost("timeout" if isinstance(error, TimeoutError) else "crash") from None
        if isinstance(result, RuntimeError):
            self.close()
            raise result
        return result
