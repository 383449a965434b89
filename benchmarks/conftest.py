from collections.abc import Callable, Generator
from functools import partial

import pytest
from baselines import matmul
from measuring import isolated
from summary import Table, header

_TABLE = Table()


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--benchmark", action="store_true", help="run the benchmarks")
    parser.addoption("--whole", action="store_true", help="run the long cases too")


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "whole: a long case, which runs only with --whole")


def pytest_report_collectionfinish(config: pytest.Config) -> list[str]:
    """Say what the benchmarks run on before the first one starts."""
    return header() if config.getoption("--benchmark", False) else []


def pytest_runtest_setup(item: pytest.Item) -> None:
    if not item.config.getoption("--benchmark", False):
        pytest.skip("run `pytest benchmarks --benchmark`")
    if item.get_closest_marker("whole") and not item.config.getoption("--whole"):
        pytest.skip("a long case: add --whole")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call() -> Generator[None]:
    """Fail a benchmark that passed a regression limit, once it has given all its figures."""
    _TABLE.regressions.clear()
    yield
    if _TABLE.regressions:
        pytest.fail("\n".join(_TABLE.regressions), pytrace=False)


@pytest.hookimpl(wrapper=True, tryfirst=True)  # so that the table follows pytest's own summary
def pytest_terminal_summary(terminalreporter: "pytest.TerminalReporter") -> Generator[None]:
    yield
    if any(_TABLE.rows.values()):
        terminalreporter.section("benchmarks")
        terminalreporter.write_line("\n".join(_TABLE.lines()))


@pytest.fixture
def row(request: pytest.FixtureRequest) -> Callable[..., None]:
    """Add a row to the table, in the section that the test's file is named after."""
    return partial(_TABLE.add, request.path.stem.removeprefix("test_"))


@pytest.fixture(scope="session")
def rate() -> float:
    """Operations a second in a large float32 matmul on all CPUs."""
    return float(isolated(matmul.rate))
