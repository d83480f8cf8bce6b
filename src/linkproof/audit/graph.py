"""The link graph of a crawled site: who links to whom, click depth and PageRank. Edges stay in arrays throughout."""

from collections import deque
from collections.abc import Container
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from linkproof.audit.records import KIND_BITS, UNFOLLOWED, Kind
from linkproof.audit.site import Node, Site

_DAMPING = 0.85
_PAGES_AT_ONCE = 2000

Ids = NDArray[np.uint32]


class Graph:
    def __init__(self, site: Site) -> None:
        self._site = site
        self.size = count = len(site.nodes)
        self._targets: Ids = np.array(site.targets, np.uint32)
        self._flags = np.array(site.flags, np.uint8)
        self._page_ids: Ids = np.array([node.id for node in site.pages], np.uint32)
        self._first_edges = np.array([*(node.first_edge for node in site.pages), len(site.targets)], np.int64)
        self._ends: Ids = np.array([site.end(node).id for node in site.nodes[:count]], np.uint32)
        self._is_page = np.zeros(count, np.bool_)
        self._is_page[self._page_ids] = True
        self._sources, self._linked, self._followed = self._page_links()
        #: For each node, how many other pages link to it, directly or through redirects.
        self.inlinks: list[int] = np.bincount(self._linked, minlength=count).tolist()

    def _page_links(self) -> tuple[Ids, Ids, NDArray[np.bool_]]:
        """Each distinct link from a page to another internal URL, redirects resolved, in order of source."""
        own = np.array([node.own for node in self._site.nodes[: self.size]], np.bool_)
        sources, targets, followed = [np.empty(0, np.uint32)], [np.empty(0, np.uint32)], [np.empty(0, np.bool_)]
        for at in range(0, len(self._page_ids), _PAGES_AT_ONCE):  # in parts, to keep the temporaries small
            bounds = self._first_edges[at : at + _PAGES_AT_ONCE + 1]
            flags = self._flags[bounds[0] : bounds[-1]]
            source = np.repeat(self._page_ids[at : at + _PAGES_AT_ONCE], np.diff(bounds))
            target = self._ends[self._targets[bounds[0] : bounds[-1]]]
            keep = (flags & KIND_BITS <= Kind.REFRESH) & own[target] & (source != target)
            # The mark is the lowest bit, so that of two links to one page the followed one sorts first and stays.
            keys = source[keep].astype(np.uint64) << 33 | target[keep].astype(np.uint64) << 1
            keys = np.sort(keys | (flags[keep] & UNFOLLOWED != 0))
            keys = keys[np.diff(keys >> 1, prepend=np.uint64(2**63)) != 0]
            sources.append((keys >> 33).astype(np.uint32))
            targets.append((keys >> 1).astype(np.uint32))
            followed.append(keys & 1 == 0)
        return np.concatenate(sources), np.concatenate(targets), np.concatenate(followed)

    def endorsed(self, sources: list[Node]) -> list[bool]:
        """For each node, whether one of these pages has a followed link to it."""
        counts = np.zeros(self.size, np.bool_)
        counts[[node.id for node in sources]] = True
        found = np.zeros(self.size, np.bool_)
        found[self._linked[self._followed & counts[self._sources]]] = True
        return list(found.tolist())

    @cached_property
    def ranks(self) -> list[float]:
        """PageRank over the followed links between pages. An average page has 1."""
        keep = self._followed & self._is_page[self._linked]
        sources, targets = self._sources[keep], self._linked[keep]
        outlinks = np.bincount(sources, minlength=self.size)
        dead_ends = self._is_page & (outlinks == 0)
        rank = self._is_page.astype(np.float64)
        for _ in range(50 if len(self._page_ids) else 0):
            share, flow = rank / np.maximum(outlinks, 1), np.zeros(self.size)
            for at in range(0, len(sources), 1_000_000):
                part = slice(at, at + 1_000_000)
                flow += np.bincount(targets[part], share.take(sources[part]), self.size)
            spread = rank[dead_ends].sum() / len(self._page_ids)
            before, rank = rank, (1 - _DAMPING + _DAMPING * (flow + spread)) * self._is_page
            if np.abs(rank - before).sum() < 1e-3 * len(self._page_ids):
                break
        return list(rank.tolist())

    def depths(self, home: Node, free: Container[int] = ()) -> dict[int, int]:
        """Clicks from the home page, by node id. A redirect is no click, and neither is a step to a `free` node."""
        starts = np.flatnonzero(np.diff(self._sources, prepend=np.uint32(2**32 - 1))).tolist()
        spans = dict(zip(self._sources[starts].tolist(), map(slice, starts, [*starts[1:], None]), strict=False))
        depths, queue = {home.id: 0}, deque([home.id])
        while queue:
            if span := spans.get(source := queue.popleft()):
                for target in [target for target in self._linked[span].tolist() if target not in depths]:
                    depths[target] = depths[source] + (target not in free)
                    (queue.appendleft if target in free else queue.append)(target)
        return depths

    def inlink_lists(self, rows: list[Node]) -> list[bytes]:
        """For each of these nodes, where in the list the pages that link to it are."""
        place = np.zeros(self.size, "<u4")
        place[[node.id for node in rows]] = np.arange(len(rows))
        order, starts = _by_value(self._linked, self.size)
        sources = place[self._sources[order]]
        return [sources[starts[node.id] : starts[node.id + 1]].tobytes() for node in rows]

    @cached_property
    def _by_target(self) -> tuple[NDArray[np.uint32], list[int]]:
        return _by_value(self._targets, self.size)

    def edges_to(self, node: Node, kind: Kind, mark: int = 0) -> list[int]:
        """The edges of one kind that name this very URL; with `mark`, only those that carry it."""
        order, starts = self._by_target
        edges = order[starts[node.id] : starts[node.id + 1]] if node.id < self.size else order[:0]
        return list(edges[self._flags[edges] & (KIND_BITS | mark) == kind | mark].tolist())

    def targets_of(self, kind: Kind, mark: int = 0) -> list[Node]:
        found = np.zeros(self.size, np.bool_)
        found[self._targets[self._flags & (KIND_BITS | mark) == kind | mark]] = True
        return [self._site.nodes[at] for at in np.flatnonzero(found).tolist()]

    def sources_of(self, edges: list[int]) -> list[Node]:
        pages = np.searchsorted(self._first_edges, edges, side="right") - 1
        return [self._site.pages[at] for at in pages.tolist()]


def _by_value(values: Ids, count: int) -> tuple[Ids, list[int]]:
    """The positions of the values, grouped by value, and where each group starts."""
    # numpy sorts 16-bit integers by radix, ten times faster.
    order = np.argsort(values.astype(np.min_scalar_type(count)), kind="stable").astype(np.uint32)
    return order, [0, *np.cumsum(np.bincount(values, minlength=count)).tolist()]
