"""Keep a long-running server's memory flat."""

import gc

from schemagen.project.config import Config

_CHECKS_BETWEEN_COLLECTIONS = 10


class Collector:
    """Frees what earlier checks left in cycles, which Python would put off until the heap had grown by a quarter.

    A loaded project is frozen, so that a collection looks only at what edits have made since.
    """

    def __init__(self) -> None:
        self._checks = 0
        self._frozen_for: list[Config] = []

    def after_check(self, configs: list[Config]) -> None:
        """Collect if it is time. `configs` are those of the projects that are loaded."""
        self._checks += 1
        if configs != self._frozen_for:
            self._frozen_for = configs
            gc.unfreeze()
            gc.collect()
            gc.freeze()
        elif self._checks % _CHECKS_BETWEEN_COLLECTIONS == 0:
            gc.collect()
