import sys
from threading import Event

import pytest

from lexigraft.cores import meanwhile


def test_chores_are_all_done_at_the_end_even_if_one_fails():
    done = []
    with meanwhile([lambda: 1 / 0, lambda: done.append(True)]):
        pass
    assert done == [True]


def test_an_error_does_not_wait_for_chores_and_drops_those_not_begun():
    usual, released, later = sys.getswitchinterval(), Event(), Event()
    with pytest.raises(KeyError), meanwhile([released.wait, later.set]):
        raise KeyError
    released.set()
    assert not later.wait(0.2)
    assert sys.getswitchinterval() == usual
