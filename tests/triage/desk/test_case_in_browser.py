from playwright.sync_api import expect

from ingest.models import Outgoing
from tests.support.harness import wait_until
from tests.triage.browser.actions import follow, open_sheet
from triage.setup.gateways.jobs import send_texts


def test_one_case_from_the_first_sms_to_the_closing_text(
    water, line, fake, write, owner, agency, partner, call, browse, listed
):
    case = write("no water at the pump")
    tab = browse(owner, "/inbox/?category=water")
    thread, properties = tab.locator(".reading"), tab.locator(".properties")
    tab.keyboard.press("y")
    expect(properties).to_contain_text(f"Case #{case}")

    tab.keyboard.type("cWhich pump? Quote {reference}\n")
    expect(thread.locator(".ours")).to_contain_text("Queued")
    expect(properties.get_by_label("Owner")).to_have_value(f"user-{owner.pk}")
    wait_until(lambda: send_texts() or Outgoing.objects.filter(state="sent").exists())
    expect(thread.locator(".ours")).to_contain_text("Sent")

    follow(tab.get_by_role("link", name="Unsorted"))
    follow_up = write("the one by the school")
    expect(tab.locator("#lane-mine .unread")).to_be_visible()
    assert listed(owner, lane="unsorted") == []
    follow(tab.get_by_role("link", name="My work"))
    expect(thread).to_contain_text("no water at the pump")
    expect(thread).to_contain_text("the one by the school")
    expect(tab.locator("#lane-mine .unread")).to_be_hidden()

    write("my name is private")
    expect(thread).to_contain_text("my name is private")
    sheet = open_sheet(tab, "Refer to a partner")
    sheet.get_by_label("Partner", exact=False).first.select_option(label=agency.name)
    sheet.locator(f"[name=follow_ups][value='{follow_up}']").check()
    sheet.get_by_role("button", name="Refer", exact=True).click()
    expect(properties.get_by_label("Status")).to_have_value("referred")

    theirs = browse(partner)
    expect(theirs.locator(".shared .sms")).to_have_text(["no water at the pump", "the one by the school"])
    follow(theirs.get_by_role("button", name="Accept"))
    theirs.get_by_label("What you have done").fill("Is the road open?")
    follow(theirs.get_by_role("button", name="Ask a question"))
    expect(thread).to_contain_text("Is the road open?")
    sheet = open_sheet(tab, "Write, share or withdraw")
    sheet.get_by_label("Write to the partner").fill("Yes, since Monday")
    sheet.get_by_role("button", name="Send").click()
    expect(thread).to_contain_text("Yes, since Monday")

    theirs.reload()
    expect(theirs.locator("main")).to_contain_text("Yes, since Monday")
    theirs.get_by_label("What you have done").fill("We changed the seal")
    theirs.get_by_label("Outcome").select_option("helped")
    follow(theirs.get_by_role("button", name="Finish"))
    expect(thread).to_contain_text("We changed the seal")
    expect(properties.get_by_label("Status")).to_have_value("needs_reply")

    tab.keyboard.type("vThe agency mended it")
    tab.get_by_label("A closing text").fill("The pump works again ({reference})")
    tab.get_by_role("button", name="Resolve and send this text").click()
    expect(properties.get_by_label("Status")).to_have_value("resolved")
    expect(thread).to_contain_text("The agency mended it")
    wait_until(lambda: send_texts() or len(fake.seen) == 2)
    wait_until(lambda: len(fake.seen) == 2)
    assert [seen.json["text"] for seen in fake.seen] == [
        f"Which pump? Quote #{case}",
        f"The pump works again (#{case})",
    ]
    assert call(owner, f"cases/{case}", "get")["status"] == "resolved"
