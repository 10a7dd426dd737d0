"""Region graphs and their counting numbers (Yedidia, Freeman and Weiss, 2005)."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import NamedTuple

from bpgeom.arrays import as_count
from bpgeom.graphs.factor_graph import FactorGraph, Variable, require_graph

MOST_INTERSECTIONS = 1_000  # for each region listed; n regions can have 2ⁿ

Members = frozenset[int]  # positions in `graph.variables`


class Region(NamedTuple):
    """Some variables, factors on those alone (by position), and a counting number."""

    variables: tuple[Variable, ...]
    factors: tuple[int, ...]
    counting_number: int


@dataclass(frozen=True, repr=False)
class RegionGraph:
    """Regions, each after those above it. `parents[r]` numbers the regions just above region r."""

    regions: tuple[Region, ...]
    parents: tuple[tuple[int, ...], ...]

    def __iter__(self) -> Iterator[Region]:
        return iter(self.regions)

    def __len__(self) -> int:
        return len(self.regions)

    def __repr__(self) -> str:
        kinds = Counter((len(r.variables), len(r.factors), r.counting_number) for r in self)
        rows = [
            f"{number:>7,} {variables:>10} {factors:>8} {c:>16}"
            for (variables, factors, c), number in sorted(kinds.items(), reverse=True)
        ]
        return "\n".join(["regions  variables  factors  counting number", *rows])


def counting_numbers(parents: Sequence[Sequence[int]]) -> list[int]:
    """c_R = 1 − Σ c_S over all the ancestors S of R, so that R and its ancestors count once."""
    c: list[int] = []
    ancestors: list[set[int]] = []
    for above in parents:
        ancestors.append(set(above).union(*(ancestors[parent] for parent in above)))
        c.append(1 - sum(c[s] for s in ancestors[-1]))
    return c


def bethe_regions(graph: FactorGraph) -> RegionGraph:
    """A region for each factor, in order, then one for each variable, with c = 1 − degree."""
    require_graph(graph)
    variables = [factor.scope for factor in graph.factors] + [(v,) for v in graph.variables]
    factors = [[a] for a in range(len(graph.factors))] + [[] for _ in graph.variables]
    parents = [() for _ in graph.factors] + [graph.neighbours[v] for v in graph.variables]
    return _counted(variables, factors, parents)


def region_graph(graph: FactorGraph, largest: Iterable[Iterable[Variable]]) -> RegionGraph:
    """Kikuchi's construction: the largest regions, their intersections, and theirs in turn.

    A region holds every factor that fits in it. One listed inside another adds nothing.

    >>> from bpgeom.graphs.examples import ising_grid
    >>> region_graph(ising_grid(3), blocks(3, 3))
    regions  variables  factors  counting number
          4          4        8                1
          4          2        3               -1
          1          1        1                1
    """
    require_graph(graph)
    listed = _read(graph, largest)
    above = _intersections(_maximal(list(listed)))
    members = sorted(above, key=len, reverse=True)
    place = {region: r for r, region in enumerate(members)}
    parents = [tuple(sorted(place[parent] for parent in above[region])) for region in members]
    variables = [listed.get(m) or tuple(graph.variables[i] for i in sorted(m)) for m in members]
    factors: list[list[int]] = [[] for _ in members]
    holding = _holders(members)
    for a, factor in enumerate(graph.factors):
        if not factor.scope:  # a constant fits everywhere, so it counts once only if kept apart
            variables.append(())
            factors.append([a])
            parents.append(())
        elif homes := _common(holding, [graph.index[v] for v in factor.scope]):
            for r in homes:
                factors[r].append(a)
        else:
            raise ValueError(
                f"No region contains the factor over {factor.scope!r}, so it would not be "
                "counted. Add that scope to the list of regions, or enlarge a region."
            )
    return _counted(variables, factors, parents)


def blocks(rows: int, columns: int, size: int = 2) -> list[tuple[tuple[int, int], ...]]:
    """Every size × size square of a grid whose variables are (row, column)."""
    rows, columns = as_count(rows, "rows", 1), as_count(columns, "columns", 1)
    size = as_count(size, "A block's size", 1, min(rows, columns))
    return [
        tuple((top + i, left + j) for i in range(size) for j in range(size))
        for top in range(rows - size + 1)
        for left in range(columns - size + 1)
    ]


def miscounted(graph: FactorGraph, regions: Iterable[Region]) -> dict[tuple[str, Hashable], int]:
    """How often each variable and factor counts, where that is not once. Empty means valid."""
    require_graph(graph)
    if not isinstance(regions, Iterable):
        raise ValueError("Build the regions with region_graph(graph, largest).")
    variables, factors = dict.fromkeys(graph.variables, 0), [0] * len(graph.factors)
    for region in regions:
        _require_region(graph, region)
        for variable in region.variables:
            variables[variable] += region.counting_number
        for a in region.factors:
            factors[a] += region.counting_number
    wrong = {("variable", variable): n for variable, n in variables.items() if n != 1}
    return wrong | {("factor", graph.names[a]): n for a, n in enumerate(factors) if n != 1}


def require_valid(graph: FactorGraph, regions: Iterable[Region]) -> None:
    if wrong := miscounted(graph, regions):
        (kind, name), times = next(iter(wrong.items()))
        raise ValueError(
            f"These regions count the {kind} {name!r} {times} times, not once. "
            "region_graph(graph, largest) adds the overlaps that put this right."
        )


def _require_region(graph: FactorGraph, region: Region) -> None:
    """Refuse a region that is malformed, or was made for some other graph."""
    try:
        inside = set(region.variables)
        fits = (
            isinstance(region.counting_number, Real)
            and len(inside) == len(region.variables)
            and inside <= graph.index.keys()
            and all(a >= 0 and inside.issuperset(graph.factors[a].scope) for a in region.factors)
        )
    except (AttributeError, TypeError, IndexError):
        fits = False
    if not fits:
        raise ValueError(
            f"{region!r:.80} is not a Region of this graph: "
            "build the regions with region_graph(graph, largest) or bethe_regions(graph)."
        )


def _counted(variables: list, factors: list, parents: list) -> RegionGraph:
    regions = map(Region, variables, map(tuple, factors), counting_numbers(parents))
    return RegionGraph(tuple(regions), tuple(parents))


def _read(graph: FactorGraph, largest: Iterable[Iterable[Variable]]) -> dict[Members, tuple]:
    cure = "List the largest regions, each a tuple of variables, such as [('a', 'b'), ('b', 'c')]."
    try:
        listed = [tuple(region) for region in largest]
        return {frozenset(graph.index[v] for v in r): tuple(dict.fromkeys(r)) for r in listed if r}
    except KeyError as error:
        raise ValueError(f"A region names {error}, which is not a variable. {cure}") from None
    except TypeError:
        raise ValueError(f"Cannot read the regions {largest!r:.80}. {cure}") from None


def _holders(regions: list[Members]) -> dict[int, set[int]]:
    holding = defaultdict(set)
    for r, region in enumerate(regions):
        for i in region:
            holding[i].add(r)
    return holding


def _common(holding: dict[int, set[int]], members: Iterable[int]) -> set[int]:
    """The regions that hold all these variables. Rarest first, so that a hub costs nothing."""
    return set.intersection(*sorted((holding[i] for i in members), key=len))


def _maximal(regions: list[Members]) -> list[Members]:
    holding = _holders(regions)
    return [region for region in regions if len(_common(holding, region)) == 1]


def _intersections(largest: list[Members]) -> dict[Members, list[Members]]:
    """Every intersection of the largest regions, with the intersections just above it.

    Grows them from the empty set, a variable at a time. Unlike intersecting all pairs, this
    takes linear time even when every region shares one variable.
    """
    above: dict[Members, list[Members]] = {}
    waiting = {frozenset[int](): largest}  # with the largest regions that contain each
    while waiting:
        region, around = waiting.popitem()
        adding = defaultdict(list)
        for outer in around:
            for i in outer - region:
                adding[i].append(outer)
        grown = [frozenset.intersection(*outers) for outers in adding.values()]
        # Nothing lies in between exactly when each added variable leads to the same set.
        above[region] = [g for g, n in Counter(grown).items() if n == len(g) - len(region)]
        waiting.update((g, outers) for g, outers in zip(grown, adding.values()) if g not in above)
        if len(above) > MOST_INTERSECTIONS * len(largest) + 1:
            raise ValueError(
                f"These regions have over {MOST_INTERSECTIONS:,} distinct intersections for each "
                "one listed, which is the limit. Choose regions that overlap less."
            )
    del above[frozenset()]
    return dict(sorted(above.items(), key=lambda item: sorted(item[0])))
