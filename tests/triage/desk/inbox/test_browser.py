import pytest
from playwright.sync_api import expect

from tests.support.harness import wait_until
from tests.triage.browser.actions import follow
from tests.triage.browser.tour import DESK, PHONE
from triage.categories.models import Verdict
from triage.desk.inbox.actions import WIDE
from triage.desk.inbox.views import FIRST_ROWS, LATER_ROWS

QUEUE = "/inbox/?category=water"


@pytest.fixture
def water(make_category, transactional_db):
    return make_category("water", "water")


def answers():
    return dict(Verdict.objects.values_list("message_id", "answer"))


def open_ids(tab):
    return int(tab.locator("#rows li[aria-current]").get_attribute("data-ids"))


def test_fifty_quick_key_presses_decide_fifty_messages(water, make_user, receive, browse):
    receive(*(f"no water in block {number}" for number in range(70)))
    tab = browse(make_user(), QUEUE)
    expect(tab.locator("#rows li[data-ids]")).to_have_count(FIRST_ROWS)
    tab.keyboard.type("jk")
    expect(tab.locator("#rows li[data-ids]")).to_have_count(70)
    order = [int(row.get_attribute("data-ids")) for row in tab.locator("#rows li[data-ids]").all()[:50]]
    tab.keyboard.type("ynnyy" * 10)
    wait_until(lambda: Verdict.objects.count() == 50)
    assert answers() == {
        pk: {"y": "yes", "n": "no"}[key] for pk, key in zip(order, "ynnyy" * 10, strict=True)
    }
    expect(tab.locator("#rows li[data-ids]")).to_have_count(70)


def test_a_move_by_keyboard_and_one_key_to_restrict(water, make_category, make_user, receive, browse, listed):
    make_category("food")
    make_category("abuse", restricted=True)
    receive("water one", "water two")
    analyst = make_user()
    tab = browse(analyst, QUEUE)
    moved = open_ids(tab)
    tab.keyboard.type("mfo\nr")
    wait_until(lambda: listed(analyst) == [moved])
    assert listed(analyst, category="food", state="accepted") == [moved]


def test_a_colleague_sees_who_has_the_message_open_and_what_they_decide(water, make_user, receive, browse):
    receive("no water", "water is brown")
    first_user = make_user()
    first = browse(first_user, QUEUE)
    wait_until(first_user.claims.exists)
    second = browse(make_user(), QUEUE)
    assert open_ids(second) != open_ids(first)
    second.keyboard.press("k")
    expect(second.locator("#context")).to_contain_text(f"{first_user.username} has this message open")
    opened = open_ids(second)

    first.keyboard.press("y")
    expect(second.locator("#rows .decided").first).to_contain_text(f"{first_user.username} accepted it")
    expect(second.locator("#total")).to_have_text("1 likely message")
    expect(second.locator("#queue-water .count")).to_have_text("1")
    assert (open_ids(second), second.locator("#rows li[data-ids]").count()) == (opened, 2)


def test_a_queue_passes_over_what_a_colleague_has_open(water, make_user, receive, browse, api):
    receive("water one", "water two", "water three")
    colleague = make_user()
    first, taken, last = (
        each["id"] for each in api(colleague).get("/api/v1/categories/water/queue/").json()["results"]
    )
    api(colleague).post(f"/api/v1/messages/{taken}/claim/")
    tab = browse(make_user(), QUEUE)
    assert open_ids(tab) == first
    tab.keyboard.press("y")
    assert open_ids(tab) == last


def test_a_lane_passes_over_what_a_colleague_has_open(water, make_user, receive, browse, api):
    receive("mud one", "mud two", "mud three")
    user, lane = make_user(), "/inbox/?lane=unsorted"
    tab = browse(user, lane)
    _first, taken, last = (int(row.get_attribute("data-ids")) for row in tab.locator("#rows > li").all())
    api(make_user()).post(f"/api/v1/messages/{taken}/claim/")
    tab.reload()
    tab.keyboard.press("n")
    assert open_ids(tab) == last


def test_the_open_message_fills_when_the_window_widens(water, make_user, receive, browse):
    receive("no water")
    tab = browse(make_user(), QUEUE, viewport=PHONE)
    tab.wait_for_timeout(600)  # By now the page has passed over the message, which is out of sight.
    with tab.expect_request("**/context/*", timeout=5000):
        tab.set_viewport_size(DESK)
    expect(tab.locator("[data-slot=properties]")).to_contain_text("Not a case yet")


def test_the_menu_of_rare_actions_says_that_the_link_is_cut_and_fills_when_it_is_back(
    water, make_user, receive, browse
):
    receive("no water")
    tab = browse(make_user(), QUEUE)
    tab.locator("[data-slot=properties] > *").first.wait_for()
    tab.context.set_offline(True)
    tab.locator(".more > summary").click()
    excuse = tab.locator("[data-slot=more] > p.muted")
    expect(excuse).to_be_visible()
    tab.context.set_offline(False)
    tab.locator(".more > summary").dblclick()
    expect(excuse).to_have_count(0)


@pytest.mark.parametrize(("key", "stays"), [("", False), ("x", True)], ids=["unread", "begun"])
def test_it_gives_way_to_a_colleague_who_has_only_just_opened_the_row(
    water, make_user, receive, browse, api, key, stays
):
    receive("water one", "water two", "water three")
    tab = browse(make_user(), "/healthz")
    tab.route("**/inbox/shelves/**", lambda route: route.abort())
    tab.clock.set_fixed_time("2026-06-10")  # However slow the machine is, the refusal comes within a glance.
    tab.goto(QUEUE)
    _first, taken, last = (int(row.get_attribute("data-ids")) for row in tab.locator("#rows > li").all())
    api(make_user()).post(f"/api/v1/messages/{taken}/claim/")
    claims = []
    tab.route(f"**/{taken}/claim/", lambda route: claims.append(route))
    tab.keyboard.type(f"y{key}")
    expect(tab.locator("#context")).to_contain_text("has this message open")
    claims[0].continue_()
    tab.locator(f"#rows li[data-ids='{taken}'] [data-claimed]").wait_for(state="attached")
    assert open_ids(tab) == (taken if stays else last)


def test_a_claim_ends_when_its_reader_leaves(water, make_user, receive, browse):
    receive("no water")
    tab = browse(user := make_user(), QUEUE)
    wait_until(user.claims.exists)
    tab.goto("/healthz")
    wait_until(lambda: not user.claims.exists())


def test_a_row_shows_what_another_tab_has_decided_since(water, make_user, receive, browse, call):
    (pk,) = receive("no water")
    tab = browse(user := make_user(), QUEUE)
    tab.keyboard.press("y")
    tab.locator("#rows [data-left]").wait_for(state="attached")
    expect(tab.locator("#rows .decided")).to_have_text("Yes")
    call(user, "decisions", action="no", category="water", messages=[pk])
    expect(tab.locator("#rows .decided")).to_contain_text(user.username)


def test_rows_that_ran_out_on_a_cut_link_come_when_it_is_back(water, make_user, receive, browse):
    receive(*(f"no water in block {number}" for number in range(30)))
    tab = browse(make_user(), QUEUE)
    tab.context.set_offline(True)
    tab.keyboard.type("n" * FIRST_ROWS)
    expect(tab.locator("#end")).to_contain_text("could not be reached")
    tab.context.set_offline(False)
    expect(tab.locator("#rows li[data-ids]")).to_have_count(30)
    expect(tab.locator("#end")).to_be_hidden()


def test_in_all_enter_confirms_after_a_click_on_a_menu(water, make_user, receive, browse):
    (pk,) = receive("no water")
    tab = browse(make_user(), "/inbox/?lane=all")
    tab.get_by_text("More…").click()
    tab.keyboard.press("Enter")
    wait_until(lambda: answers() == {pk: "yes"})


def test_scrolling_fetches_more_rows_each_time(water, make_user, receive, browse):
    receive(*(f"no water in block {number}" for number in range(90)))
    tab = browse(make_user(), QUEUE)
    for count in (FIRST_ROWS + LATER_ROWS, 90):
        tab.locator("#rows li[data-cursor]").scroll_into_view_if_needed()
        expect(tab.locator("#rows li[data-ids]")).to_have_count(count)


def test_arrivals_are_counted_and_do_not_move_the_list(water, make_user, receive, browse):
    receive("no water")
    tab = browse(make_user(), QUEUE)
    receive("water water", "dirty water")
    tab.keyboard.press("e")
    expect(tab.locator("#arrivals")).to_contain_text("2 new")
    expect(tab.locator("#rows li[data-ids]")).to_have_count(1)


def test_the_open_message_is_assigned_and_its_due_time_changes_alone(case, owner, make_user, browse, call):
    colleague = make_user()
    call(owner, "outcomes", messages=[case], outcome="needs_action")
    tab = browse(owner, "/inbox/?lane=mine")
    expect(tab.get_by_label("Owner")).to_have_value(f"user-{owner.pk}")
    tab.locator("[name=due_at]").fill("2999-01-01T10:00")
    tab.keyboard.press("Enter")
    expect(tab.locator(".reading")).to_contain_text("set the due time")
    tab.get_by_label("Owner").select_option(label=colleague.username)
    expect(tab.locator("#rows .owner")).to_have_text(colleague.username)
    assert call(owner, f"cases/{case}", "get")["status"] == "needs_action"


def test_typing_after_a_note_or_in_the_picker_decides_nothing(
    water, abuse, make_category, make_user, receive, browse
):
    make_category("fraud", restricted=True)
    receive("water one", "water two")
    tab = browse(make_user(), QUEUE)
    tab.keyboard.press("t")
    expect(tab.get_by_label("A note for colleagues")).to_be_focused()
    tab.keyboard.type("I rang\n")
    expect(tab.locator(".remark")).to_contain_text("I rang")
    tab.keyboard.type("no reply")
    expect(tab.get_by_label("A note for colleagues")).to_have_value("no reply")
    tab.keyboard.press("Escape")
    for key in "mr":
        tab.keyboard.type(f"{key}\n")
        expect(tab.locator("#picker")).to_be_visible()
        tab.keyboard.press("Escape")
    expect(tab.locator("#rows .decided")).to_have_text(["", ""])
    assert not answers()


def test_a_slip_that_hides_a_message_can_be_taken_back(water, abuse, make_user, receive, browse, listed):
    ids, analyst = receive("no water"), make_user()
    tab = browse(analyst, QUEUE)
    tab.keyboard.press("r")
    expect(tab.locator("#rows")).to_contain_text("no longer here")
    tab.locator("#slip button").click()
    expect(tab.locator("#rows")).to_contain_text("no water")
    assert listed(analyst, category="water") == ids


def test_a_row_of_repeats_is_answered_and_resolved_for_all_its_senders(
    water, line, make_user, receive, browse, listed
):
    ids, analyst = receive(*["we have no water in the camp since Monday"] * 3), make_user()
    tab = browse(analyst, QUEUE)
    tab.keyboard.type("cA truck is coming")
    expect(tab.locator(".composer")).to_contain_text("This reply goes only to sender")
    tab.get_by_role("button", name="Answer them all").click()
    tab.get_by_role("button", name="Check the cost").click()
    tab.get_by_role("button", name="Confirm and send").click()
    expect(tab.locator(".toasts")).to_contain_text("Texts queued: 3")
    assert sorted(line.outgoing.values_list("in_reply_to", flat=True)) == ids

    tab.get_by_role("button", name="Clear").click()
    tab.keyboard.type("vThe truck came\n")
    wait_until(lambda: sorted(listed(analyst, state="resolved")) == ids)


def test_a_wide_action_asks_first_and_is_undone_on_a_later_visit(water, make_user, receive, browse, listed):
    ids = receive(*(f"no water in block {number}" for number in range(WIDE)))
    analyst, questions = make_user(), []
    tab = browse(analyst, f"/inbox/?ids={','.join(map(str, ids))}#tick-all")
    tab.once("dialog", lambda question: (questions.append(question.message), question.dismiss()))
    tab.keyboard.press("p")
    expect(tab.locator("#rows .decided:not(:empty)")).to_have_count(0)
    assert f"{WIDE} messages" in questions[0]
    tab.once("dialog", lambda question: question.accept())
    with tab.expect_response("**/decisions/"):
        tab.keyboard.press("p")
    assert listed(analyst, category="water") == []

    tab.goto("/inbox/?lane=mine")
    tab.keyboard.press("u")
    follow(tab.locator("#recent").get_by_role("button", name="Undo"))
    assert len(listed(analyst, category="water")) == WIDE


def test_each_conflict_among_ticked_rows_names_its_message_and_outlasts_a_reload(
    water, make_user, receive, browse, decide
):
    kept, replaced, plain = receive("water in the north", "water in the south", "water in the east")
    tab = browse(make_user(), "/healthz")
    tab.route("**/inbox/shelves/**", lambda route: route.abort())
    tab.goto(f"{QUEUE}#tick-all")
    decide(make_user(), "no", kept, replaced, category="water")
    tab.keyboard.press("y")
    expect(tab.locator("#refusals p")).to_have_count(2)
    tab.reload()
    tab.locator("#refusals p", has_text="north").get_by_role("button", name="Leave it").click()
    tab.locator("#refusals p", has_text="south").get_by_role("button", name="Use mine").click()
    wait_until(lambda: answers() == {kept: "no", replaced: "yes", plain: "yes"})


def test_a_search_keeps_the_dates_and_a_view_saves_what_is_typed(water, make_user, receive, browse):
    receive("no water")
    analyst = make_user()
    tab = browse(analyst, "/inbox/?since=2020-01-01")
    with tab.expect_navigation():
        tab.keyboard.type("/a*\n")
    expect(tab.locator(".heading > .error")).to_be_visible()
    expect(tab.locator("#search")).to_have_value("a*")
    assert "since=2020-01-01" in tab.url

    tab.get_by_label("Filter").click()
    tab.get_by_label("Words").fill("pump")
    tab.get_by_label("Save these filters as").fill("Pumps")
    follow(tab.get_by_role("button", name="Save", exact=True))
    assert "q=pump" in analyst.saved_views.get().query


def test_a_phone_shows_one_pane_with_the_decision_under_the_thumb(water, make_user, receive, browse):
    receive(*(f"no water in block {number}" for number in range(9)))
    tab = browse(make_user(), QUEUE, viewport=PHONE, locale="ar")
    panes = tab.locator(":is(.shelves, .list, .detail, .properties):visible")
    expect(tab.locator("#rows li").nth(5)).to_be_in_viewport()
    for control, pane in (".to-shelves", "shelves"), ("#rows li .sms", "detail"):
        expect(panes).to_have_class(["list"])
        tab.locator(control).first.click()
        expect(panes).to_have_class([pane])
        assert tab.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
        tab.go_back()
    tab.go_forward()
    yes = tab.locator("[data-action=yes]")
    assert yes.bounding_box()["y"] > PHONE["height"] * 0.8
    yes.click()
    wait_until(answers)
