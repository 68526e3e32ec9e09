"""Lets a command in a process of its own reach the test's cloud, whose hooks then run in the test's process."""

import threading
from contextlib import contextmanager, suppress
from functools import partial
from multiprocessing.connection import Client, Listener

VARIABLE = "MEMORY_CLOUD"  # the path of the socket


class RemoteCloud:
    """Has the methods of a `Cloud`, and none of its attributes."""

    def __init__(self, address):
        self._address = address

    def __getattr__(self, method):
        return partial(self._ask, method)

    def _ask(self, method, *arguments):
        with Client(self._address) as connection:
            connection.send((method, arguments))
            answer = connection.recv()
        if isinstance(answer, Exception):
            raise answer
        return answer


@contextmanager
def serving(cloud):
    """Gives the address. Each call has a thread, so a hook can hold one call while others go on."""

    def answer(connection):
        with connection, suppress(EOFError, ConnectionError):  # the caller was killed
            method, arguments = connection.recv()
            try:
                result = getattr(cloud, method)(*arguments)
            except Exception as error:
                result = error
            connection.send(result)

    def accept():
        while True:
            connection = listener.accept()
            if stopped.is_set():
                return connection.close()
            threading.Thread(target=answer, args=[connection], daemon=True).start()

    with Listener(family="AF_UNIX", backlog=64) as listener:
        stopped, thread = threading.Event(), threading.Thread(target=accept, daemon=True)
        thread.start()
        try:
            yield listener.address
        finally:
            stopped.set()
            Client(listener.address).close()
            thread.join()
