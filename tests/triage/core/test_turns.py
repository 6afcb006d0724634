import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support.harness import PATIENCE_SECONDS, wait_until
from triage.core.turns import Turns


def test_requests_go_in_order_and_a_delayed_one_is_passed():
    turns, order = Turns(PATIENCE_SECONDS), []

    def request(name, delay):
        with turns.turn(delay):
            order.append(name)

    with ThreadPoolExecutor() as pool, turns.turn():
        for count, each in enumerate([("fragment", 1000), ("page", 0), ("verdict", 0)], 1):
            pool.submit(request, *each)
            wait_until(lambda count=count: len(turns._waiting) == count)
        assert order == []
    assert order == ["page", "verdict", "fragment"]


def test_long_requests_hold_nobody_up():
    turns, all_started = Turns(0.01), threading.Barrier(4, timeout=PATIENCE_SECONDS)

    def request(_number):
        with turns.turn():
            return all_started.wait()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(request, range(4))) == [0, 1, 2, 3]


def test_a_request_that_fails_ends_its_turn():
    turns = Turns(1000)
    with pytest.raises(ZeroDivisionError), turns.turn():
        raise ZeroDivisionError
    with turns.turn():
        assert not turns._waiting
