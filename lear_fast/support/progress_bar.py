"""A tqdm bar that starts no thread and is safe across `fork`."""

import os
import threading

from tqdm import tqdm


class ProgressBar(tqdm):  # type: ignore[misc]
    monitor_interval = 0  # otherwise tqdm leaves a monitor thread running
    _lock = threading.RLock()  # otherwise tqdm creates a lock that is shared between processes

    def __init__(self, name: str, total: int) -> None:
        layout = "{l_bar}{bar}| {elapsed}<{remaining}{postfix}"
        super().__init__(desc=name, total=total, disable=False, bar_format=layout, miniters=1)

    def show(self, done: int, loss: float | None) -> None:
        if loss is not None:
            self.set_postfix_str(f"loss {loss:.4f}", refresh=False)
        self.update(done - self.n)


# The thread that holds the lock at a fork does not exist in the child.
os.register_at_fork(after_in_child=lambda: ProgressBar.set_lock(threading.RLock()))
