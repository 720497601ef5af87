"""Pools of threads and of processes that apply one function to chunks."""

from __future__ import annotations

import contextlib
import multiprocessing
import os
import pickle
import queue
import signal
import socket
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Any

import numpy as np

from mindspore.dataset.engine._chunks import Chunk
from sporeling.base.settings import settings

Work = Callable[[Chunk], Chunk]
_Tasks = queue.SimpleQueue[tuple[Future[Chunk], Chunk] | None]


def can_fork() -> bool:
    """Whether worker processes can be made. They must be forked, since programs' functions are rarely picklable."""
    return sys.platform == "linux" and not multiprocessing.current_process().daemon


class WorkerTraceback(Exception):
    """The traceback that an exception had in a worker process."""


def _send(channel: socket.socket, message: object) -> None:
    buffers: list[pickle.PickleBuffer] = []

    def is_small(buffer: pickle.PickleBuffer) -> bool:
        """Large arrays go past the pickle, to spare two copies."""
        if buffer.raw().nbytes < 2**15:
            return True
        buffers.append(buffer)
        return False

    parts = [memoryview(pickle.dumps(message, 5, buffer_callback=is_small)), *[buffer.raw() for buffer in buffers]]
    channel.sendall(np.array([len(parts), *[part.nbytes for part in parts]], np.int64).tobytes() + parts[0])
    for part in parts[1:]:
        channel.sendall(part)


def _read(channel: socket.socket, count: int) -> Any:
    data = np.empty(count, np.uint8)
    rest = data.data
    while rest:
        received = channel.recv_into(rest, 0, socket.MSG_WAITALL)
        if not received:
            raise EOFError
        rest = rest[received:]
    return data


def _receive(channel: socket.socket) -> Any:
    sizes = _read(channel, 8 * int(_read(channel, 8).view(np.int64)[0])).view(np.int64)
    body, *buffers = [_read(channel, size) for size in sizes]
    return pickle.loads(body, buffers=buffers)


def _rebuilt(kind: type[BaseException], args: tuple[Any, ...], attributes: dict[str, Any]) -> BaseException:
    error = kind.__new__(kind, *args)
    error.args = args
    vars(error).update(attributes)
    return error


class _Parts:
    """Pickles an exception whose constructor does not take its `args`."""

    def __init__(self, error: BaseException) -> None:
        self.error = error

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuilt, (type(self.error), self.error.args, vars(self.error))


def _portable(error: BaseException) -> object:
    """Return what arrives in another process as `error`, or failing that as its text."""
    for form in (error, _Parts(error)):
        with contextlib.suppress(Exception):
            if str(pickle.loads(pickle.dumps(form))) == str(error):
                return form
    return RuntimeError(f"{type(error).__name__}: {error}")


def _exit_with(parent: int) -> None:
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)


def _serve(channel: socket.socket, work: Work, parent: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=[parent], daemon=True).start()
    settings.threads = 1
    while True:
        chunk = _receive(channel)
        try:
            result = work(chunk)
            sys.stdout.flush()
            _send(channel, (result, None))
        except BaseException as error:
            _send(channel, (_portable(error), traceback.format_exc()))


class _Process:
    """Does `work` in a process of its own."""

    def __init__(self, work: Work) -> None:
        self.channel, theirs = socket.socketpair()
        with theirs:
            context = multiprocessing.get_context("fork")
            self.process = context.Process(target=_serve, args=(theirs, work, os.getpid()), daemon=True)
            self.process.start()

    def __call__(self, chunk: Chunk) -> Any:
        try:
            _send(self.channel, chunk)
            result, trace = _receive(self.channel)
        except (EOFError, ConnectionError):
            self.process.join()
            raise RuntimeError(
                f"A worker process of the dataset died with exit code {self.process.exitcode}. "
                f"A negative code is a signal; -9 often means that memory ran out."
            ) from None
        if trace is not None:
            raise result from WorkerTraceback("\n" + trace)
        return result


def _drain(tasks: _Tasks, work: Work) -> None:
    while (task := tasks.get()) is not None:
        future, chunk = task
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work(chunk))
            except BaseException as error:
                future.set_exception(error)
        del task, future, chunk


def _shut_down(owner: int, tasks: _Tasks, threads: list[threading.Thread], processes: list[_Process]) -> None:
    if os.getpid() != owner:
        return
    with contextlib.suppress(queue.Empty):
        while task := tasks.get_nowait():
            task[0].cancel()
    for child in processes:
        child.process.kill()
    for _ in threads:
        tasks.put(None)
    deadline = time.monotonic() + 2
    for thread in threads:
        if thread is not threading.current_thread():
            thread.join(max(deadline - time.monotonic(), 0))
    for child in processes:
        child.process.join()
        child.channel.close()


class Pool:
    """Workers that do `work`. They stop on `close`, when the pool is dropped, or when the program ends."""

    def __init__(self, work: Work, count: int, in_processes: bool) -> None:
        self._tasks: _Tasks = queue.SimpleQueue()
        processes: list[_Process] = []
        threads: list[threading.Thread] = []
        self.close = weakref.finalize(self, _shut_down, os.getpid(), self._tasks, threads, processes)
        processes.extend(_Process(work) for _ in range(count if in_processes else 0))
        workers: Sequence[Work] = processes if in_processes else [work] * count
        for worker in workers:
            thread = threading.Thread(target=_drain, args=(self._tasks, worker), daemon=True)
            thread.start()
            threads.append(thread)

    def submit(self, chunk: Chunk) -> Future[Chunk]:
        """Queue a chunk."""
        future: Future[Chunk] = Future()
        self._tasks.put((future, chunk))
        return future
