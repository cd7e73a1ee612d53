import pytest

import rosenblatt


@pytest.fixture(scope="session")
def reader():
    """A model of the whole built-in alphabet."""
    return rosenblatt.train("letters")


@pytest.fixture(scope="session")
def f_detector():
    return rosenblatt.train("letters", positive="F")
