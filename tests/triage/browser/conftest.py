from functools import partial

import pytest

from tests.triage.browser.furniture import Furniture


@pytest.fixture
def furnish(api, work, fake, ready_made):
    return partial(Furniture, api, work, fake)
