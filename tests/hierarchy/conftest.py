import made_up
import pytest

from lear_fast import HierarchyEncoder


@pytest.fixture(scope="session")
def model():
    return HierarchyEncoder(made_up.encoder, threads=1).fit(made_up.taxonomy())
