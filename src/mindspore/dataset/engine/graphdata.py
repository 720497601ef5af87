"""Graphs in MindRecord files, as MindSpore read them up to 2.0."""

from __future__ import annotations

import collections
import enum
from collections.abc import Sequence
from typing import Any

import numpy as np

from mindspore.dataset import _seeds
from mindspore.dataset._checks import Locations
from mindspore.mindrecord import FileReader
from sporeling.ir.graph import Array

_Ids = Sequence[int] | Array


class OutputFormat(enum.IntEnum):
    """The forms of `get_all_neighbors`."""

    NORMAL = 0
    COO = 1
    CSR = 2


class SamplingStrategy(enum.IntEnum):
    """How `get_sampled_neighbors` draws."""

    RANDOM = 0
    EDGE_WEIGHT = 1


class _Items:
    """The nodes or the edges of a graph."""

    def __init__(self, kind: str, rows: list[dict[str, Any]]) -> None:
        self.kind, self.rows = kind, {row["first_id"]: row for row in rows}
        self.features: dict[int, dict[int, Array]] = collections.defaultdict(dict)
        for row in rows:
            for number in row[f"{kind}_feature_index"].tolist():
                if number >= 0:
                    self.features[number][row["first_id"]] = row[f"{kind}_feature_{number}"]

    def __getitem__(self, key: int) -> dict[str, Any]:
        if key not in self.rows:
            raise RuntimeError(f"For 'GraphData', there is no {self.kind} {key}.")
        return self.rows[key]

    def of_type(self, wanted: int) -> Array:
        found = [key for key, row in self.rows.items() if row["type"] == wanted]
        if not found:
            raise RuntimeError(f"For 'GraphData', there is no {self.kind} of type {wanted}.")
        return np.array(found, np.int32)

    def feature(self, ids: _Ids, number: int) -> Array:
        if number not in self.features:
            raise RuntimeError(f"For 'GraphData', there is no {self.kind} feature {number}.")
        known = self.features[number]
        zeros = np.zeros_like(next(iter(known.values())))
        values = np.array([known.get(key, zeros) for key in np.ravel(ids).tolist()])
        return values.reshape(*np.shape(ids), *zeros.shape).squeeze()


class GraphData:
    """A graph whose rows are nodes (`attribute` "n") and directed edges ("e"). The id -1 stands for no node.

    The settings after `working_mode` are those of a server, which the local mode does not use.
    """

    def __init__(
        self,
        dataset_file: Locations,
        num_parallel_workers: int | None = None,
        working_mode: str = "local",
        hostname: str = "127.0.0.1",
        port: int = 50051,
        num_client: int = 1,
        auto_shutdown: bool = True,
    ) -> None:
        if working_mode != "local":
            raise NotImplementedError(f"For 'GraphData', 'working_mode' must be 'local', but got {working_mode!r}.")
        rows = list(FileReader(dataset_file).get_next())
        self._nodes, self._edges = [
            _Items(kind, [r for r in rows if r["attribute"] == kind[0]]) for kind in ("node", "edge")
        ]
        self._leaving: dict[tuple[int, int], list[dict[str, Any]]] = collections.defaultdict(list)
        for edge in self._edges.rows.values():
            self._leaving[edge["second_id"], self._nodes[edge["third_id"]]["type"]].append(edge)

    def _neighbours(self, node: int, kind: int) -> list[int]:
        return [edge["third_id"] for edge in self._leaving.get((node, kind), ())]

    def get_all_nodes(self, node_type: int) -> Array:
        """Return the ids of the nodes of a type."""
        return self._nodes.of_type(node_type)

    def get_all_edges(self, edge_type: int) -> Array:
        """Return the ids of the edges of a type."""
        return self._edges.of_type(edge_type)

    def get_nodes_from_edges(self, edge_list: _Ids) -> Array:
        """Return the start and the end of each edge."""
        return np.array(
            [[self._edges[edge]["second_id"], self._edges[edge]["third_id"]] for edge in edge_list], np.int32
        )

    def get_edges_from_nodes(self, node_list: Sequence[Sequence[int]]) -> Array:
        """Return the edge between each pair of nodes, or -1."""
        edges = {(edge["second_id"], edge["third_id"]): key for key, edge in self._edges.rows.items()}
        return np.array([edges.get((start, end), -1) for start, end in node_list], np.int32)

    def get_all_neighbors(self, node_list: _Ids, neighbor_type: int, output_format: int = OutputFormat.NORMAL) -> Array:
        """Return each node followed by its neighbours and padded with -1, or pairs, or offsets and then neighbours."""
        lists = [[node, *self._neighbours(self._nodes[node]["first_id"], neighbor_type)] for node in node_list]
        if output_format == OutputFormat.NORMAL:
            width = max(map(len, lists))
            return np.array([row + [-1] * (width - len(row)) for row in lists], np.int32)
        pairs = np.array([(node, other) for node, *others in lists for other in others], np.int32).reshape(-1, 2)
        offsets = np.cumsum([0, *[len(row) - 1 for row in lists[:-1]]])
        return pairs if output_format == OutputFormat.COO else np.concatenate([offsets, pairs[:, 1]], dtype=np.int32)

    def _draw(self, node: int, kind: int, count: int, strategy: int) -> list[int]:
        found, draws = self._neighbours(node, kind), _seeds.draws()
        if found and strategy == SamplingStrategy.EDGE_WEIGHT:
            return draws.choices(found, [edge.get("weight", 1) for edge in self._leaving[node, kind]], k=count)
        return _spread(found, count)

    def get_sampled_neighbors(
        self, node_list: _Ids, neighbor_nums: _Ids, neighbor_types: _Ids, strategy: int = SamplingStrategy.RANDOM
    ) -> Array:
        """Return each node followed, hop by hop, by so many neighbours of each node of the hop before."""
        rows = []
        for node in node_list:
            hops = [[self._nodes[node]["first_id"]]]
            for count, kind in zip(neighbor_nums, neighbor_types, strict=True):
                hops.append([other for start in hops[-1] for other in self._draw(start, kind, count, strategy)])
            rows.append(np.concatenate(hops))
        return np.array(rows, np.int32)

    def get_neg_sampled_neighbors(self, node_list: _Ids, neg_neighbor_num: int, neg_neighbor_type: int) -> Array:
        """Return each node followed by so many nodes of a type that are not its neighbours."""
        candidates = self.get_all_nodes(neg_neighbor_type)
        strangers = (np.setdiff1d(candidates, [n, *self._neighbours(n, neg_neighbor_type)]).tolist() for n in node_list)
        return np.array(
            [[node, *_spread(found, neg_neighbor_num)] for node, found in zip(node_list, strangers)], np.int32
        )

    def get_node_feature(self, node_list: _Ids, feature_types: _Ids) -> list[Array]:
        """Return each feature of the nodes, with zeros where a node lacks it."""
        return [self._nodes.feature(node_list, number) for number in feature_types]

    def get_edge_feature(self, edge_list: _Ids, feature_types: _Ids) -> list[Array]:
        """Return each feature of the edges, with zeros where an edge lacks it."""
        return [self._edges.feature(edge_list, number) for number in feature_types]

    def graph_info(self) -> dict[str, Any]:
        """Return the types of nodes, edges and features, and the number of nodes and edges of each type."""
        info: dict[str, Any] = {}
        for items in (self._nodes, self._edges):
            counts = dict(sorted(collections.Counter(row["type"] for row in items.rows.values()).items()))
            info |= {f"{items.kind}_type": list(counts), f"{items.kind}_num": counts}
            info[f"{items.kind}_feature_type"] = sorted(items.features)
        return info


def _spread(nodes: list[int], count: int) -> list[int]:
    """Draw `count` nodes, and none twice before all are drawn."""
    drawn: list[int] = []
    while nodes and len(drawn) < count:
        drawn += _seeds.draws().sample(nodes, min(len(nodes), count - len(drawn)))
    return drawn or [-1] * count
