"""The lifetime that processes and servers have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self


class Running(ABC):
    """Starts when it is made, and stops at the end of a `with` block."""

    @abstractmethod
    def stop(self) -> None: ...

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.stop()

    @contextmanager
    def stopping_on_error(self) -> Iterator[None]:
        """For the rest of a constructor: if that fails, the caller gets nothing that it could stop."""
        try:
            yield
        except BaseException:
            self.stop()
            raise
