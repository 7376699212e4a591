"""What the package raises, and warns of."""


class DrovesError(Exception):
    """The base of all errors here. The simulation stays usable after any of them."""


class InputError(DrovesError, ValueError):
    """A bad scenario, snapshot or argument. A fault in a file comes with its line."""


class UnknownNameError(InputError, LookupError):
    """The scenario has no such kind, value, param, label or action."""


class NoSuchAgentError(InputError, LookupError):
    """The agent has died, or is not born yet."""


class MachineError(DrovesError, RuntimeError):
    """The machine could not: there is no usable GPU, or a write failed."""


class OutOfMemoryError(MachineError, MemoryError):
    """The population would outgrow its budget of memory."""


class ScenarioWarning(UserWarning):
    """Something in the scenario is legal but suspect, or gave a NaN as it ran."""


def type_for(status: int) -> type[DrovesError]:
    """For a status of droves.h."""
    return {
        1: InputError,
        2: UnknownNameError,
        3: NoSuchAgentError,
        4: InputError,
        5: OutOfMemoryError,
        6: MachineError,
    }.get(status, DrovesError)
