from collections.abc import Callable, Generator
from functools import partial

import pytest
from baselines import matmul
from measuring import isolated
from summary import Table

_TABLE = Table()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--benchmark", action="store_true", help="run the benchmarks")
    parser.addoption("--whole", action="store_true", help="run the long refinements in full")


def pytest_runtest_setup(item: pytest.Item) -> None:
    if not item.config.getoption("--benchmark", False):
        pytest.skip("run `pytest benchmarks --benchmark`")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call() -> Generator[None]:
    """A missed target fails its benchmark, once that has given all its figures."""
    _TABLE.missed.clear()
    yield
    if _TABLE.missed:
        pytest.fail("\n".join(_TABLE.missed), pytrace=False)


@pytest.hookimpl(wrapper=True, tryfirst=True)  # so that the table follows pytest's own summary
def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> Generator[None]:
    yield
    if any(_TABLE.rows.values()):
        terminalreporter.section("benchmarks")
        terminalreporter.write_line("\n".join(_TABLE.lines()))


@pytest.fixture
def row(request: pytest.FixtureRequest) -> Callable[..., None]:
    """Adds a row to the table, in the section that the test's file is named after."""
    return partial(_TABLE.add, request.path.stem.removeprefix("test_"))


@pytest.fixture(scope="session")
def rate() -> float:
    """Operations a second in a large float32 matmul on all CPUs."""
    return float(isolated(matmul.rate))
