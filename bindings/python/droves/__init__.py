"""Droves simulates populations, with the same result as the `droves` command and in a game.

>>> sim = droves.Simulation("natural_selection", seed=1)
>>> days = sim.run(days=10)
>>> speeds = sim.agents("blob")["pace"]
>>> droves.test("natural_selection", seeds=20).passed
"""

from droves import _native
from droves._commands import Range, run, stress, sweep, test, tune
from droves._errors import (
    DrovesError,
    InputError,
    MachineError,
    NoSuchAgentError,
    OutOfMemoryError,
    ScenarioWarning,
    UnknownNameError,
)
from droves._results import Activity, RunResult, StressResult, TestResult, TuneResult
from droves._simulation import Simulation

__all__ = [
    "NOBODY",
    "RULES_REVISION",
    "Activity",
    "DrovesError",
    "InputError",
    "MachineError",
    "NoSuchAgentError",
    "OutOfMemoryError",
    "Range",
    "RunResult",
    "ScenarioWarning",
    "Simulation",
    "StressResult",
    "TestResult",
    "TuneResult",
    "UnknownNameError",
    "run",
    "scenarios",
    "stress",
    "sweep",
    "test",
    "tune",
]
__version__: str = _native.version()

# So that tracebacks and help show the names that are for use.
for _name in {*__all__} - {"NOBODY", "RULES_REVISION", "scenarios"}:
    globals()[_name].__module__ = __name__

NOBODY = 2**64 - 1
"""What an empty link holds, in `Simulation.agents`."""

RULES_REVISION: int = _native.rules_revision()
"""The revision of the simulation's rules. Releases that share one give the same results."""


def scenarios() -> dict[str, str]:
    """The text of each built-in scenario, by its name."""
    return _native.built_ins()
