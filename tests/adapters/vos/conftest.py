import pytest
from trackdepth_vos import MaskPropagator


@pytest.fixture(scope="session")
def loaded_propagator():
    return MaskPropagator(threads=1)


@pytest.fixture
def propagator(loaded_propagator):
    return loaded_propagator.sibling()
