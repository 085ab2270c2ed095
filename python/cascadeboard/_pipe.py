"""Reaches a database through one child process, which is kept so that its caches stay warm."""

import os
import threading
import weakref

from ._child import Child
from ._wire import Reply, Request


class Pipe:
    def __init__(self, database: str) -> None:
        self.site = ""
        self._database = database
        self._lock = threading.Lock()
        self._child: Child | None = None
        _PIPES.add(self)
        # A database that cannot be opened should fail before the training, and not after its first epoch.
        self._running_child()

    def send(self, request: Request) -> Reply:
        with self._lock:
            child = self._running_child()
            try:
                return child.exchange(request)
            except BaseException:
                # After Ctrl-C too: the rest of this answer would pass for the next one.
                self._stop(patience=0)
                raise

    def close(self) -> None:
        with self._lock:
            self._stop()

    def _running_child(self) -> Child:
        if self._child and self._child.is_alive():
            return self._child
        self._stop()
        self._child = child = Child(self._database)
        self._finalizer = weakref.finalize(self, child.stop)
        try:
            self.site = child.greeting()
        except BaseException:
            self._stop(patience=0)
            raise
        return child

    def _stop(self, patience: float = 10) -> None:
        child, self._child = self._child, None
        if child:
            self._finalizer.detach()
            child.stop(patience)

    def _after_fork(self) -> None:
        # The thread that held the lock is not in this process.
        self._lock = threading.Lock()
        if self._child:
            self._child.disown()
            self._child = None


_PIPES: weakref.WeakSet[Pipe] = weakref.WeakSet()


def _after_fork() -> None:
    for pipe in _PIPES:
        pipe._after_fork()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
