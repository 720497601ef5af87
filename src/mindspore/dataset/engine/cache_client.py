"""The handle of MindSpore's cache server."""

from __future__ import annotations


class DatasetCache:
    """Accepted wherever a dataset takes `cache`. There is no server: rows are read afresh in each epoch."""

    def __init__(
        self,
        session_id: int,
        size: int = 0,
        spilling: bool = False,
        hostname: str | None = None,
        port: int | None = None,
        num_connections: int | None = None,
        prefetch_size: int | None = None,
    ) -> None:
        self.session_id, self.size, self.spilling = session_id, size, spilling
