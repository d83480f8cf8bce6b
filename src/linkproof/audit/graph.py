"""The link graph of a crawled site: who links to whom, click depth and PageRank.

A site has a hundred edges for each page, so they stay in arrays, and are worked on in parts to keep temporaries small.
"""

from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from linkproof.audit.records import KIND_BITS, UNFOLLOWED, Kind
from linkproof.audit.site import Node, Site

_DAMPING = 0.85
_EDGES_AT_ONCE = 200_000

Ids = NDArray[np.uint32]


class Graph:
    def __init__(self, site: Site) -> None:
        self._site = site
        self.size = len(site.nodes)
        self._targets: Ids = np.frombuffer(site.targets, np.uint32)
        self._flags = np.frombuffer(site.flags, np.uint8)
        self._page_ids: Ids = np.array([node.id for node in site.pages], np.uint32)
        self._first_edges = np.array([*(node.first_edge for node in site.pages), len(site.targets)], np.int64)
        self._is_page = np.zeros(self.size, np.bool_)
        self._is_page[self._page_ids] = True
        # Each distinct link from a page to another internal URL, redirects resolved, with each page's together.
        self._linked: Ids = np.empty(len(self._targets), np.uint32)
        self._followed = np.empty(len(self._targets), np.bool_)
        self._first_links = np.zeros(len(self._first_edges), np.int64)
        self._resolve_links()
        self._inlinks = self._tally(self._linked[links] for _pages, links, _counts in self._parts(self._first_links))
        #: For each node, how many other pages link to it, directly or through redirects.
        self.inlinks: list[int] = self._inlinks.tolist()

    def _parts(self, firsts: NDArray[np.int64]) -> Iterator[tuple[slice, slice, NDArray[np.int64]]]:
        """Runs of pages: which they are, which edges are theirs, and how many each has."""
        at = 0
        while at < len(self._page_ids):
            end = min(int(np.searchsorted(firsts, firsts[at] + _EDGES_AT_ONCE)), len(self._page_ids))
            yield slice(at, end), slice(firsts[at], firsts[end]), np.diff(firsts[at : end + 1])
            at = end

    def _tally(self, parts: Iterable[Ids]) -> NDArray[np.intp]:
        return sum((np.bincount(part, minlength=self.size) for part in parts), np.zeros(self.size, np.intp))

    def _resolve_links(self) -> None:
        nodes = self._site.nodes[: self.size]
        ends = np.array([self._site.end(node).id for node in nodes], np.uint32)
        own = np.array([node.own for node in nodes], np.bool_)
        for pages, edges, counts in self._parts(self._first_edges):
            flags, target = self._flags[edges], ends[self._targets[edges]]
            source = np.repeat(np.arange(len(counts), dtype=np.uint64), counts)
            keep = (flags & KIND_BITS <= Kind.REFRESH) & own[target] & (self._page_ids[pages][source] != target)
            # The mark is the lowest bit, so that of two links to one page the followed one sorts first and stays.
            keys = np.sort(source[keep] << 33 | target[keep].astype(np.uint64) << 1 | (flags[keep] & UNFOLLOWED != 0))
            keys = keys[np.diff(keys >> 1, prepend=np.uint64(2**63)) != 0]
            first = self._first_links[pages.start]
            self._linked[first : first + len(keys)] = (keys >> 1).astype(np.uint32)
            self._followed[first : first + len(keys)] = keys & 1 == 0
            kept = np.bincount((keys >> 33).astype(np.intp), minlength=len(counts))
            self._first_links[pages.start + 1 : pages.stop + 1] = first + kept.cumsum()

    def _flow(self, shares: NDArray[np.float64]) -> NDArray[np.float64]:
        """What each node gets if every page sends its share along each of its followed links."""
        flow = np.zeros(self.size)
        for pages, links, counts in self._parts(self._first_links):
            sent = np.repeat(shares[self._page_ids[pages]], counts)
            sent *= self._followed[links]
            flow += np.bincount(self._linked[links], sent, self.size)
        return flow

    def endorsed(self, sources: list[Node]) -> list[bool]:
        """For each node, whether one of these pages has a followed link to it."""
        shares = np.zeros(self.size)
        shares[[node.id for node in sources]] = 1
        return list((self._flow(shares) > 0).tolist())

    @cached_property
    def ranks(self) -> list[float]:
        """PageRank over the followed links between pages. An average page has 1."""
        outlinks = np.zeros(self.size, np.intp)
        for pages, links, counts in self._parts(self._first_links):
            sources = np.repeat(self._page_ids[pages], counts)
            outlinks += self._tally([sources[self._followed[links] & self._is_page[self._linked[links]]]])
        dead_ends = self._is_page & (outlinks == 0)
        rank = self._is_page.astype(np.float64)
        for _ in range(50 if len(self._page_ids) else 0):
            flow, spread = self._flow(rank / np.maximum(outlinks, 1)), rank[dead_ends].sum() / len(self._page_ids)
            before, rank = rank, (1 - _DAMPING + _DAMPING * (flow + spread)) * self._is_page
            if np.abs(rank - before).sum() < 1e-3 * len(self._page_ids):
                break
        return list(rank.tolist())

    def depths(self, home: Node, free: Container[int] = ()) -> dict[int, int]:
        """Clicks from the home page, by node id. A redirect is no click, and neither is a step to a `free` node."""
        places = dict(zip(self._page_ids.tolist(), range(len(self._page_ids)), strict=True))
        firsts = self._first_links.tolist()
        depths, queue = {home.id: 0}, deque([home.id])
        while queue:
            if (at := places.get(source := queue.popleft())) is not None:
                targets = self._linked[firsts[at] : firsts[at + 1]].tolist()
                for target in [target for target in targets if target not in depths]:
                    depths[target] = depths[source] + (target not in free)
                    (queue.appendleft if target in free else queue.append)(target)
        return depths

    def inlink_lists(self, rows: list[Node]) -> list[bytes]:
        """For each of these nodes, where in the list the pages that link to it are."""
        vars(self).pop("_by_target", None)  # as large as the result, and no longer needed
        place = np.zeros(self.size, np.uint32)
        place[[node.id for node in rows]] = np.arange(len(rows))
        parts = (
            (self._linked[links], np.repeat(place[self._page_ids[pages]], counts))
            for pages, links, counts in self._parts(self._first_links)
        )
        group = _grouped(self._inlinks, parts)
        return [group(node.id).astype("<u4", copy=False).tobytes() for node in rows]

    @cached_property
    def _by_target(self) -> Callable[[int], Ids]:
        spans = [edges for _pages, edges, _counts in self._parts(self._first_edges)]
        parts = ((self._targets[edges], np.arange(edges.start, edges.stop, dtype=np.uint32)) for edges in spans)
        return _grouped(self._tally(self._targets[edges] for edges in spans), parts)

    def edges_to(self, node: Node, kind: Kind, mark: int = 0) -> list[int]:
        """The edges of one kind that name this very URL; with `mark`, only those that carry it."""
        if node.id >= self.size:
            return []
        edges = self._by_target(node.id)
        return list(edges[self._flags[edges] & (KIND_BITS | mark) == kind | mark].tolist())

    def targets_of(self, kind: Kind, mark: int = 0) -> list[Node]:
        found = np.zeros(self.size, np.bool_)
        for _pages, edges, _counts in self._parts(self._first_edges):
            found[self._targets[edges][self._flags[edges] & (KIND_BITS | mark) == kind | mark]] = True
        return [self._site.nodes[at] for at in np.flatnonzero(found).tolist()]

    def sources_of(self, edges: list[int]) -> list[Node]:
        pages = np.searchsorted(self._first_edges, edges, side="right") - 1
        return [self._site.pages[at] for at in pages.tolist()]


def _grouped(totals: NDArray[np.intp], parts: Iterable[tuple[Ids, Ids]]) -> Callable[[int], Ids]:
    """A counting sort of values by key, given in parts. `totals` says how often each key occurs."""
    starts = np.concatenate(([0], totals.cumsum()))
    free, values = starts[:-1].copy(), np.empty(starts[-1], np.uint32)
    for keys, part in parts:
        # numpy sorts 16-bit integers by radix, ten times faster.
        order = np.argsort(keys.astype(np.min_scalar_type(len(totals))), kind="stable")
        counts = np.bincount(keys, minlength=len(totals))
        values[np.repeat(free - (counts.cumsum() - counts), counts) + np.arange(len(keys))] = part[order]
        free += counts
    return lambda key: values[starts[key] : starts[key + 1]]
