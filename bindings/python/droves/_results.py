"""What `run`, `test`, `stress` and `tune` return: the command's JSON, as pandas tables."""

from __future__ import annotations

import html
import json
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from droves import _tables

if TYPE_CHECKING:
    import pandas as pd

    from droves._native import _Response


class Result:
    """It prints as the command's text. A notebook shows its verdict and its tables."""

    def __init__(self, response: _Response) -> None:
        self.text = response["text"]
        """What the command prints."""
        self.data: dict[str, Any] = json.loads(response["json"])
        """What the command prints with `--json`."""

    def __repr__(self) -> str:
        return self.text.rstrip()

    def _repr_html_(self) -> str:
        verdict = self.text.split("\n\n")[0].splitlines()
        return paragraphs(verdict) + self._details_html()

    def _details_html(self) -> str:
        raise NotImplementedError


class Activity:
    """How agents spent their time, why their actions failed, and what they died of and emitted."""

    def __init__(self, report: Mapping[str, Any]) -> None:
        kinds = {kind: each for kind, each in report.items() if kind != "world"}
        actions = [
            {"kind": kind, "action": name, **counts, "failed": sum(counts["failed"].values())}
            for kind, each in kinds.items()
            for name, counts in each["actions"].items()
        ]
        columns = ["share", "going_ticks", "performing_ticks", "chosen", "finished", "interrupted"]
        columns += ["failed", "flips", "orders_taken", "orders_dropped"]
        self.actions = table(actions, ["kind", "action"], columns)
        """A row for each action of each kind."""

        failures = [
            (kind, name, reason, times)
            for kind, each in kinds.items()
            for name, counts in each["actions"].items()
            for reason, times in counts["failed"].items()
            if times
        ]
        self.failures = table(failures, ["kind", "action", "reason"], ["times"])
        """A row for each reason for which an action failed."""

        deaths = [
            (kind, cause, times)
            for kind, each in kinds.items()
            for cause, times in each["deaths"].items()
            if times
        ]
        self.deaths = table(deaths, ["kind", "cause"], ["times"])
        """A row for each cause of which a kind died."""

        emitted = [
            (kind, name, times)
            for kind, each in report.items()
            for name, times in each["emitted"].items()
            if times
        ]
        self.emitted = table(emitted, ["kind", "name"], ["times"])
        """A row for each event that a kind, or "world", emitted."""

        idle = [{"kind": kind, **each} for kind, each in kinds.items() if each["actions"]]
        self.idle = table(idle, ["kind"], ["agent_ticks", "idle_ticks", "idle_share"])
        """A row for each kind that has actions."""

        self.diagnosis: list[str] = [line for each in kinds.values() for line in each["warnings"]]
        """Sentences on agents that flip between actions, or stand idle with an unmet need."""

    def __repr__(self) -> str:
        parts = [f"{name}\n{each.to_string()}" for name, each in self._filled().items()]
        return "\n\n".join([*parts, *self.diagnosis])

    def _repr_html_(self) -> str:
        parts = [f"<h4>{name}</h4>{table_html(each)}" for name, each in self._filled().items()]
        return "".join(parts) + paragraphs(self.diagnosis)

    def _filled(self) -> dict[str, pd.DataFrame]:
        names = ("actions", "idle", "failures", "deaths", "emitted")
        return {name: getattr(self, name) for name in names if len(getattr(self, name))}


class RunResult(Result):
    """The result of `run`."""

    def __init__(self, response: _Response) -> None:
        super().__init__(response)
        columns = _tables.metric_columns(response["rows"], response["kinds"], response["metrics"])
        self.metrics = _tables.frame_of(columns)
        """The rows that `--csv` would write."""
        self.hash: str = self.data["hash"]
        self.activity = Activity(self.data["activity"]) if "activity" in self.data else None
        """None unless it was asked for."""

    def _details_html(self) -> str:
        activity = self.activity._repr_html_() if self.activity else ""
        return table_html(self.metrics.tail()) + activity


class TestResult(Result):
    """The result of `test`. It is true if every expectation holds."""

    __test__ = False  # It is no test for pytest to collect.

    def __init__(self, response: _Response) -> None:
        super().__init__(response)
        self.passed: bool = self.data["passed"]
        self.expectations = scores(self.data["expectations"])
        """A row for each, with its first failure."""

    def __bool__(self) -> bool:
        return self.passed

    def _details_html(self) -> str:
        return scores_html(self.expectations)


class StressResult(Result):
    """The result of `stress`. It is true if the scenario meets its expectations as it is."""

    def __init__(self, response: _Response) -> None:
        super().__init__(response)
        self.passed: bool = self.data["passed"]
        self.expectations = scores(self.data["expectations"])
        """Of the scenario as it is."""

        rows = []
        for each in self.data["ranking"]:
            low, high = each["safe"] or (None, None)
            rows.append({**each, "safe_low": low, "safe_high": high})
            for side in ("below", "above"):
                at = each[side]["at"]
                rows[-1] |= {
                    side: each[side]["end"],
                    f"{side}_at": at and at["params"][each["param"]],
                }
        numbers = ["value", "safe_low", "safe_high", "below_at", "above_at"]
        columns = [*numbers[:3], "below", "below_at", "above", "above_at", "changed_results"]
        self.ranking = table(rows, ["param"], columns).astype(dict.fromkeys(numbers, float))
        """A row for each param. The one that breaks soonest is first."""

        nearest = self.data["nearest"]
        self.nearest: dict[str, float] | None = nearest and nearest["params"]
        """The nearest params that break an expectation, or None if none were found."""

    def __bool__(self) -> bool:
        return self.passed

    def _details_html(self) -> str:
        return table_html(self.ranking) if self.passed else scores_html(self.expectations)


class TuneResult(Result):
    """The result of `tune`. It is true if settings were found."""

    def __init__(self, response: _Response) -> None:
        super().__init__(response)
        self.found: bool = self.data["found"]
        self.params: dict[str, float] = self.data["params"]
        """Those that the search changed. Unless `found`, they are its nearest miss."""
        self.expectations = scores(self.data["expectations"])
        """With those params."""
        self.toml = response["toml"] or None
        """A scenario with those params, for `Simulation.from_text`. None unless `found`."""

    def __bool__(self) -> bool:
        return self.found

    def _details_html(self) -> str:
        return scores_html(self.expectations)


def table(rows: Sequence[Any], index: list[str], columns: list[str]) -> pd.DataFrame:
    import pandas as pd

    return pd.DataFrame(rows, columns=[*index, *columns]).set_index(index)


def scores(expectations: Mapping[str, Any]) -> pd.DataFrame:
    import pandas as pd

    rows = []
    for name, each in expectations.items():
        low, high = each["interval"]
        first = each["failure"] or {}
        rows.append({**each, "expectation": name, "low": low, "high": high})
        rows[-1] |= {"failure": first.get("message"), "replay": first.get("replay")}
    columns = ["passed", "held", "runs", "share", "low", "high", "needed", "failure", "replay"]
    found = table(rows, ["expectation"], columns)
    # As floats, large seeds would lose digits.
    seeds = [each["failure"] and each["failure"]["seed"] for each in expectations.values()]
    found.insert(columns.index("failure"), "failed_seed", pd.array(seeds, dtype="UInt64"))
    return found


def paragraphs(lines: Sequence[str]) -> str:
    return "".join(f"<p>{html.escape(line)}</p>" for line in lines)


def table_html(frame: pd.DataFrame) -> str:
    return str(frame.to_html(na_rep="", border=0))


def scores_html(frame: pd.DataFrame) -> str:
    shown = frame.drop(columns="replay").round(4).astype({"failed_seed": "string"})
    return table_html(shown.fillna({"failed_seed": "", "failure": ""}))
