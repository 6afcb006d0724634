from itertools import permutations

import pytest

from ingest.fragments import forget_joined, release_incomplete
from ingest.gateways import hook_url
from ingest.models import Fragment, Message
from tests.ingest.adapters.case_table import Request
from tests.ingest.adapters.cases import vonage

PARTS = {1: "The bore", 2: "hole is ", 3: "broken"}


@pytest.fixture
def send_part(client, connect):
    gateway = connect("vonage")

    def send(position, text="", **fields):
        numbering = {"concat": "true", "concat-ref": "7", "concat-total": 3, "concat-part": position}
        part = vonage.MESSAGE | numbering | {"messageId": f"P{position}", "text": text or PARTS[position]}
        assert (
            vonage.request(hook_url(gateway), gateway.secret, part | fields).send(client).status_code == 200
        )

    return send


def stored():
    return list(Message.objects.order_by("pk").values_list("text", "partial"))


@pytest.mark.parametrize("order", list(permutations(PARTS)))
def test_parts_are_joined_in_order_and_once(send_part, wait, order):
    for position in (order[0], *order, *order):
        send_part(position)
    wait(minutes=2)
    release_incomplete()
    assert stored() == [("The borehole is broken", False)]
    assert not Fragment.objects.exclude(content_encrypted="").exists()


def test_an_incomplete_set_is_released_after_a_wait_and_a_late_part_is_kept(send_part, wait):
    send_part(3)
    send_part(1)
    assert (release_incomplete(), stored()) == (0, [])
    wait(seconds=61)
    assert release_incomplete() == 1
    send_part(2)
    wait(seconds=61)
    release_incomplete()
    assert stored() == [("The bore […] broken", True), ("[…] hole is  […]", True)]
    wait(days=4)
    assert forget_joined() == 3


def test_two_senders_with_one_reference_are_not_mixed(send_part):
    send_part(1)
    send_part(2, msisdn="256772000000")
    send_part(3)
    assert stored() == []


def test_a_reference_used_again_starts_a_new_message(send_part):
    send_part(1, "Fire at", messageId="old")
    for position in PARTS:
        send_part(position)
    assert stored() == [("Fire at […]", True), ("The borehole is broken", False)]


def test_an_emoji_that_a_phone_split_between_parts_is_whole_again(client, connect):
    url = hook_url(connect("kannel"))
    for position, half in ((2, "%DE%00"), (1, "%D8%3D")):
        Request(f"{url}?I={position}&p=0772123456&c=2&b={half}&u=%06%08%04%01%02%02%0{position}").send(client)
    assert stored() == [("😀", False)]
