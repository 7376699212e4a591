"""One running world."""

from __future__ import annotations

import json
import os
import warnings
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, Self, SupportsIndex, TypedDict, Unpack, get_args

import numpy as np
from numpy.typing import NDArray

from droves import _arguments as given
from droves import _native, _tables
from droves._errors import InputError, ScenarioWarning, UnknownNameError
from droves._progress import Progress

if TYPE_CHECKING:
    import pandas as pd

# As droves.h numbers them.
BACKEND, THREADS, MEMORY_LIMIT, RECORD_INPUTS, KEEP_HISTORY = range(1, 6)
KINDS, PARAMS, VARS, METRICS, CAUSES, COLUMNS, ACTIONS, EMITS = range(1, 9)
TEXT, JSON = range(2)
EventType = Literal["born", "died", "began", "ended", "emitted"]
EVENT_BITS = {name: 1 << index for index, name in enumerate(get_args(EventType))}
OUTCOMES = (
    *("finished", "interrupted", "no_target", "when", "keep"),
    *("no_seat", "lost_claim", "lost_kill", "out_of_patience"),
)

Value = float | str | None
"""A number, the name of a label, or None for an empty link."""


class Options(TypedDict, total=False):
    """None of them changes a result."""

    backend: given.Backend
    threads: int | None
    memory_mb: int | None
    record: bool


def new_handle(
    backend: given.Backend = "auto",
    threads: int | None = None,
    memory_mb: int | None = None,
    record: bool = False,
) -> _native.Handle:
    backend, threads, memory = given.machine(backend, threads, memory_mb)
    handle = _native.Handle()
    handle.set_option(BACKEND, given.BACKENDS.index(backend))
    handle.set_option(THREADS, threads or 0)
    handle.set_option(MEMORY_LIMIT, memory or 0)
    handle.set_option(RECORD_INPUTS, bool(record))
    handle.set_option(KEEP_HISTORY, True)
    return handle


class Simulation:
    """A world, from a scenario file, a built-in scenario's name or a snapshot file.

    The seed is 1 by default, or a snapshot's own. The options are `backend`, `threads` and
    `memory_mb`, as for the command, and `record`, for `take_inputs`.
    """

    def __init__(
        self,
        scenario: given.Path,
        *,
        seed: int | None = None,
        params: Mapping[str, float] | None = None,
        **options: Unpack[Options],
    ) -> None:
        self._open(options)
        first = 1 if seed is None else given.whole("seed", seed)
        self._handle.load(
            given.path_bytes("scenario", scenario), first, given.numbers_by_name(params)
        )
        if seed is not None and self.seed != first:
            self._handle.reseed(first)
        self._pass_on_warnings()

    @classmethod
    def from_text(
        cls,
        toml: str,
        *,
        seed: int = 1,
        params: Mapping[str, float] | None = None,
        **options: Unpack[Options],
    ) -> Self:
        """From a scenario's text. Files that it names are relative to the current folder."""
        made = cls.__new__(cls)
        made._open(options)
        made._handle.load_text(toml, given.whole("seed", seed), given.numbers_by_name(params))
        made._pass_on_warnings()
        return made

    @classmethod
    def from_snapshot(cls, snapshot: bytes, **options: Unpack[Options]) -> Self:
        """From what `snapshot` gave."""
        made = cls.__new__(cls)
        made.__setstate__((snapshot, options))
        return made

    # Running

    def run(
        self,
        *,
        days: int | None = None,
        ticks: int | None = None,
        every: int | None = None,
        progress: bool | None = None,
    ) -> pd.DataFrame:
        """Runs so much further, 100 days by default, and gives the rows that `--csv` would.

        There is a row after each day, or on each tick that is a multiple of `every`, and one at
        the end. Ctrl-C stops between two ticks, and the rows so far are in `metrics`.
        """
        amount, in_days = given.length(days, ticks)
        stride = given.maybe_whole("every", every, 1, given.MOST_TICKS)
        first_cell = self._handle.kept_cells()
        with Progress(progress, "day" if in_days else "tick") as bar:
            self._advance(amount, in_days, stride, bar)
        end = self._handle.world()
        if amount == 0 or (end.tick % stride if stride else end.since_dawn) != 0:
            self._handle.keep_row()
        self._pass_on_warnings()
        return self._rows(first_cell)

    def step(self, ticks: int = 1) -> None:
        """Runs a few ticks, with no table and no progress bar. A day's end still gets its row."""
        self._advance(given.whole("ticks", ticks, 0, given.MOST_TICKS), False, None, None)
        self._pass_on_warnings()

    # The world

    @property
    def tick(self) -> int:
        """How many ticks are complete."""
        return self._handle.world().tick

    @property
    def day(self) -> int:
        """How many days are complete."""
        return self._handle.world().day

    @property
    def seed(self) -> int:
        return self._handle.world().seed

    @property
    def size(self) -> tuple[float, float]:
        """The world's width and height."""
        world = self._handle.world()
        return world.width, world.height

    @property
    def backend(self) -> given.Backend:
        """The one at work, which is never "auto"."""
        return given.BACKENDS[self._handle.world().backend]

    @property
    def hash(self) -> str:
        """Sixteen hexadecimal digits that stand for the whole state, as the command prints them."""
        return f"{self._handle.hash():016x}"

    @property
    def other_revision(self) -> int | None:
        """The revision of the rules in its snapshot or a played recording, if that is not ours."""
        return self._handle.other_revision() or None

    @property
    def kinds(self) -> list[str]:
        return self._handle.names(KINDS, None)

    @property
    def params(self) -> Mapping[str, float]:
        """To change one, call `set_params`."""
        names = self._handle.names(PARAMS, None)
        return MappingProxyType({name: self._handle.param(name) for name in names})

    @property
    def vars(self) -> Mapping[str, float]:
        """The world's. To change one, call `set_var`."""
        names = self._handle.names(VARS, None)
        return MappingProxyType({name: self._handle.var(name) for name in names})

    @property
    def row(self) -> dict[str, float]:
        """The tick, the day, each kind's count and each metric, now."""
        wholes = ["tick", "day", *self.kinds]
        cells = zip([*wholes, *self._handle.names(METRICS, None)], self._handle.row(), strict=True)
        return {name: int(cell) if name in wholes else cell for name, cell in cells}

    @property
    def metrics(self) -> pd.DataFrame:
        """All the rows that `run` and `step` have taken."""
        return self._rows(0)

    # Agents

    def columns(self, kind: str) -> list[str]:
        """All that `agents` can read of a kind."""
        return self._handle.names(COLUMNS, kind)

    def actions(self, kind: str) -> list[str]:
        return self._handle.names(ACTIONS, kind)

    def labels(self, kind: str | None, name: str) -> list[str]:
        """Of a kind's column, or with None of a world var. A plain number has none."""
        return self._handle.labels(kind, name)

    def agents(self, kind: str, columns: Iterable[str] | None = None) -> dict[str, NDArray[Any]]:
        """An array for each column, with the agents in order of id.

        The arrays are the caller's own: no step changes them, and writing to them changes no agent.
        """
        names = self.columns(kind) if columns is None else given.one_or_many(columns)
        arrays = map(_tables.array_of, self._handle.read(kind, names))
        return dict(zip(names, map(_tables.narrowed, arrays), strict=True))

    def frame(self, kind: str, columns: Iterable[str] | None = None) -> pd.DataFrame:
        """The same as a table, with labels and actions by name, and empty links missing."""
        table = self.agents(kind, columns)
        for name, values in table.items():
            if name == "action":
                table[name] = _tables.labelled(values.astype(np.int64) - 1, self.actions(kind))
            elif labels := self.labels(kind, name):
                table[name] = _tables.labelled(values, labels)
            elif values.dtype == np.uint64 and name != "id":
                table[name] = _tables.linked(values)
        return _tables.frame_of(table)

    def find(self, kind: str, x: float, y: float, radius: float) -> NDArray[np.uint64]:
        """The ids of those in a circle, ascending."""
        return _tables.array_of(self._handle.find(kind, x, y, radius))

    def explain(self, kind: str, id: SupportsIndex) -> str:
        """What an agent senses, and why it chooses what it does on the next tick."""
        return self._handle.explain(kind, given.whole("id", id), TEXT)

    def explanation(self, kind: str, id: SupportsIndex) -> dict[str, Any]:
        """The same as data, with the keys of `droves explain --json`."""
        return dict(json.loads(self._handle.explain(kind, given.whole("id", id), JSON)))

    # The map. With an agent, an answer is for its own `blocked`, `pace` and `radius`.

    def find_path(
        self,
        start: tuple[float, float],
        end: tuple[float, float],
        kind: str | None = None,
        id: SupportsIndex = 0,
    ) -> NDArray[np.float32]:
        """A row of x and y for each bend, with both ends. It has no rows if there is no path."""
        bends = self._handle.find_path(kind, given.whole("id", id), start, end)
        return _tables.array_of(bends).reshape(-1, 2)

    def cast_ray(
        self, start: tuple[float, float], end: tuple[float, float]
    ) -> tuple[float, float] | None:
        """Where the line first meets an opaque tile, or None if it meets none."""
        return self._handle.cast_ray(start, end)

    def is_blocked(
        self, x: float, y: float, kind: str | None = None, id: SupportsIndex = 0
    ) -> bool:
        return self._handle.is_blocked(kind, given.whole("id", id), x, y)

    def blocked(self, kind: str | None = None, id: SupportsIndex = 0) -> NDArray[np.bool_]:
        """Whether each tile is blocked, by row and column."""
        tiles, rows, columns = self._handle.blocked(kind, given.whole("id", id))
        return _tables.array_of(tiles).reshape(rows, columns)

    # Inputs. Each takes effect at once, between two ticks.

    def set_params(self, params: Mapping[str, float] | None = None, /, **more: float) -> None:
        self._handle.set_params(given.numbers_by_name({**(params or {}), **more}))

    def set_var(self, name: str, value: float | str) -> None:
        """Sets one of the world's vars."""
        self._handle.set_var(name, self._number(None, name, value))

    def set(self, kind: str, id: SupportsIndex, name: str, value: Value) -> None:
        """Sets an agent's var, `x`, `y` or `heading`, or a plain link."""
        self._handle.set(kind, given.whole("id", id), name, self._number(kind, name, value))

    def set_many(
        self, kind: str, ids: Iterable[SupportsIndex], columns: Mapping[str, Iterable[Value]]
    ) -> None:
        """As `set`, for all of these agents or none. Each column has a value for each id."""
        numbers = [
            (name, [self._number(kind, name, value) for value in values])
            for name, values in columns.items()
        ]
        self._handle.set_many(kind, [given.whole("id", id) for id in ids], numbers)

    def move(self, kind: str, id: SupportsIndex, x: float, y: float) -> None:
        self._handle.move(kind, given.whole("id", id), x, y)

    def slide(self, kind: str, id: SupportsIndex, by_x: float, by_y: float) -> tuple[float, float]:
        """Moves an agent, and slides it along any walls. Returns where it ends up."""
        return self._handle.slide(kind, given.whole("id", id), by_x, by_y)

    def set_blocked(self, x: float, y: float, blocked: bool = True) -> None:
        """Builds or removes a wall: sets the cell's var that the terrain's `blocked` reads."""
        self._handle.set_blocked(x, y, 1 if blocked else 0)

    def order(self, kind: str, id: SupportsIndex, action: str) -> None:
        """The agent takes up the action on the next tick, if it is available then."""
        self._handle.order(kind, given.whole("id", id), action)

    def order_at(
        self, kind: str, id: SupportsIndex, action: str, target_kind: str, target_id: SupportsIndex
    ) -> None:
        """The same, for an action whose `target` is a link, which it first points at that agent."""
        target = given.whole("target_id", target_id)
        self._handle.order_at(kind, given.whole("id", id), action, target_kind, target)

    def end_action(self, kind: str, id: SupportsIndex, action: str, finished: bool = True) -> None:
        """Finishes an `external` action, or fails it, if the agent is still performing it."""
        self._handle.end_action(kind, given.whole("id", id), action, 1 if finished else 0)

    def spawn(
        self, kind: str, values: Mapping[str, Value] | None = None, *, dna: str | None = None
    ) -> int:
        """Adds a newborn, and gives its id. What `values` leaves out has its start value."""
        numbers = {name: self._number(kind, name, value) for name, value in (values or {}).items()}
        return self._handle.spawn(kind, numbers, dna)

    def kill(self, kind: str, ids: SupportsIndex | Iterable[SupportsIndex]) -> None:
        """They die together, and their death rules run."""
        each = ids if isinstance(ids, Iterable) else [ids]
        self._handle.kill(kind, [given.whole("id", id) for id in each])

    def reseed(self, seed: int) -> None:
        """Changes all later draws."""
        self._handle.reseed(given.whole("seed", seed))

    def take_inputs(self) -> bytes:
        """With `record=True`: the inputs since the last call, each with its tick."""
        return bytes(self._handle.take_inputs())

    def play_inputs(self, recording: bytes) -> None:
        """Gives each input again at its tick. The recording may come from a game."""
        self._handle.play_inputs(bytes(memoryview(recording)))
        self._pass_on_warnings()

    # Events

    def watch(
        self, kind: str | None = None, types: EventType | Iterable[EventType] = ("born", "died")
    ) -> None:
        """From now on, keeps these events of one kind, of "world" or of all, for `take_events`."""
        wanted = {*given.one_or_many(types)}
        if unknown := wanted - EVENT_BITS.keys():
            raise InputError(f"{unknown.pop()!r} is not one of {', '.join(EVENT_BITS)}")
        self._handle.watch(kind, sum(EVENT_BITS[name] for name in wanted))

    def take_events(self) -> pd.DataFrame:
        """Those since the last call. `name` is the cause of death, the action or the emitted name.

        The other agent is the killer, the target of the action, or whoever was given to `emit`.
        """
        events = {key: _tables.array_of(each) for key, each in self._handle.take_events().items()}
        kinds, types, emits = self.kinds, events["type"], self._handle.names(EMITS, None)
        kind = np.minimum(events["kind"], len(kinds))
        is_emitted = types == EVENT_BITS["emitted"]
        # One list has every name: a birth's, the causes, the emitted ones and each kind's actions.
        lists = [[""], self._handle.names(CAUSES, None), emits, *map(self.actions, kinds)]
        names = np.array([name for each in lists for name in each], dtype=object)
        firsts = np.cumsum([0, *map(len, lists)])
        which_list = np.select(
            [types == EVENT_BITS["born"], types == EVENT_BITS["died"], is_emitted],
            [0, 1, 2],
            3 + kind,
        )
        table = {
            "tick": events["tick"].astype(np.int64),
            "type": _tables.labelled(np.log2(types), list(EVENT_BITS)),
            "kind": np.array([*kinds, "world"], dtype=object)[kind],
            "id": events["id"],
            "x": events["x"],
            "y": events["y"],
            "name": names[firsts[which_list] + events["name"]],
            "outcome": _tables.labelled(events["outcome"].astype(np.int64) - 1, OUTCOMES),
        }
        return _tables.frame_of(table | self._details(is_emitted))

    def _details(self, is_emitted: NDArray[np.bool_]) -> dict[str, Any]:
        rest = {key: _tables.array_of(each) for key, each in self._handle.event_details().items()}
        ids = _tables.linked(rest["other_id"])
        nothing = np.float32("nan")
        return {
            "other_kind": _tables.labelled(rest["other_kind"].astype(np.int32), self.kinds),
            "other_id": ids,
            "other_x": np.where(ids.isna(), nothing, rest["other_x"]),
            "other_y": np.where(ids.isna(), nothing, rest["other_y"]),
            "value": np.where(is_emitted, rest["value"], nothing),
        }

    # Saving

    def snapshot(self) -> bytes:
        """The whole world and its scenario, as `droves run --save` writes them."""
        return bytes(self._handle.snapshot())

    def save(self, path: given.Path) -> None:
        """Writes a snapshot. An earlier file of that name outlives any failure."""
        if os.fspath(path).endswith(".toml") and os.path.exists(path):
            raise InputError(f"that would overwrite '{os.fspath(path)}', which may be a scenario")
        self._handle.save(given.path_bytes("path", path))

    def restore(self, snapshot: bytes) -> None:
        """Goes to what `snapshot` gave. Its `metrics` begin again, and it watches what it did.

        Going back within one scenario is far faster than `from_snapshot`, since the compiled
        scenario and its map are kept.
        """
        self._handle.restore(bytes(memoryview(snapshot)))
        self._pass_on_warnings()

    def update(self, scenario: given.Path, params: Mapping[str, float] | None = None) -> list[str]:
        """Carries the world over to another version of its scenario. Its `metrics` begin again.

        Returns what was dropped or started afresh.
        """
        report = self._handle.update(
            given.path_bytes("scenario", scenario), given.numbers_by_name(params)
        )
        self._pass_on_warnings()
        return report.splitlines()

    def copy(self) -> Self:
        """The same world, to go its own way. Its `metrics` begin empty, and it watches nothing."""
        return self.from_snapshot(self.snapshot(), **self._options)

    def __getstate__(self) -> tuple[bytes, Options]:
        return self.snapshot(), self._options

    def __setstate__(self, state: tuple[bytes, Options]) -> None:
        self._open(state[1])
        self._handle.restore(bytes(memoryview(state[0])))

    def __repr__(self) -> str:
        row = self.row
        counts = "".join(f", {row[kind]} {kind}" for kind in self.kinds)
        return f"<droves.Simulation on day {row['day']}, tick {row['tick']}{counts}>"

    def _open(self, options: Options) -> None:
        if unknown := options.keys() - Options.__optional_keys__:
            raise TypeError(f"there is no option {unknown.pop()!r}. A param goes in params={{...}}")
        self._options = options
        self._handle = new_handle(**options)

    def _advance(self, amount: int, in_days: bool, every: int | None, bar: Progress | None) -> None:
        start = self.day if in_days else self.tick
        if self.tick + amount > given.MOST_TICKS:
            raise InputError(f"the run would pass tick {given.MOST_TICKS}, the last that can be")
        is_there = False
        while not is_there:
            is_there = self._handle.advance(start + amount, in_days, every or 0)
            if bar is not None:
                bar.show((self.day if in_days else self.tick) - start, amount)

    def _rows(self, first_cell: int) -> pd.DataFrame:
        cells, metrics = self._handle.kept_rows(first_cell), self._handle.names(METRICS, None)
        return _tables.frame_of(_tables.metric_columns(cells, self.kinds, metrics))

    def _number(self, kind: str | None, name: str, value: Value) -> float:
        if value is None:
            if kind is not None and self._handle.is_link(kind, name):
                return -1
            raise InputError(f"{name} is not a link, so it cannot be None")
        if not isinstance(value, str):
            # That is NOBODY, which `agents` gives for an empty link.
            if value == given.MOST_WHOLE and kind is not None and self._handle.is_link(kind, name):
                return -1
            return given.number(name, value)
        labels = self.labels(kind, name)
        if value not in labels:
            known = f"one of {', '.join(labels)}" if labels else "a number"
            raise UnknownNameError(f"{name} takes {known}, not {value!r}")
        return labels.index(value)

    def _pass_on_warnings(self) -> None:
        for line in bytes(self._handle.take_warnings()).decode(errors="replace").splitlines():
            warnings.warn(line, ScenarioWarning, stacklevel=3)
