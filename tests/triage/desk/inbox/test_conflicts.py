from triage.desk.inbox.models import Event


def test_a_stale_write_names_each_message_and_changes_nothing(water, owner, make_user, receive, call):
    ids, colleague = receive("water one", "water two", "water three"), make_user()
    call(owner, "assignments", messages=ids[1:], assignee=f"user-{owner.pk}")
    mine = {"messages": ids, "assignee": f"user-{colleague.pk}", "version": [0, 0, 10**6]}
    refusal = call(colleague, "assignments", status=409, **mine)
    assert [(each["message"], each["text"]) for each in refusal["objections"]] == [(ids[1], "water two")]
    assert "Case Owner assigned it" in refusal["detail"]
    call(colleague, f"cases/{ids[0]}", "get", status=404)
    call(colleague, "assignments", overwrite=True, **mine)
    assert call(owner, f"cases/{ids[1]}", "get")["owner"] == colleague.username


def test_only_what_would_be_replaced_makes_a_write_stale(case, owner, make_user, call):
    colleague, version = make_user(), call(owner, f"messages/{case}", "get")["version"]
    call(owner, f"messages/{case}/notes", text="I rang the engineer")
    call(owner, "outcomes", messages=[case], outcome="needs_action")
    call(owner, "outcomes", messages=[case], outcome="needs_reply", version=version)
    call(colleague, "assignments", messages=[case], assignee="nobody", version=version)
    call(colleague, "outcomes", messages=[case], outcome="needs_reply", version=version)
    call(colleague, "outcomes", status=409, messages=[case], outcome="resolved", version=version)


def test_a_follow_up_makes_a_resolve_and_its_closing_text_stale(line, case, owner, write, call):
    version = call(owner, f"messages/{case}", "get")["version"]
    write("it never came")
    closing = {"text": "All done", "resolve": True, "version": version}
    assert "wrote again" in call(owner, f"messages/{case}/replies", status=409, **closing)["detail"]
    assert (call(owner, f"cases/{case}", "get")["status"], line.outgoing.count()) == ("open", 0)


def test_refusals_are_in_plain_words_and_name_their_field(owner, supervisor, api, client, pages):
    assert "Referral" not in api(owner).delete("/api/v1/referrals/9/").json()["detail"]
    assert "not logged in" in client.get("/api/v1/messages/").json()["detail"]
    french = api(owner).post("/api/v1/reports/", {}, headers={"Accept-Language": "fr"}).json()
    assert (french["field"], french["problem"]) == ("text", "Ce champ est obligatoire.")
    for path in ("/inbox/", "/insights/"):
        page = pages(supervisor).get(path, {"since": "2026-03-02", "until": "2026-03-01"})
        assert (page.status_code, 'id="refusal"' in page.text, "That did not work" in page.text) == (
            400,
            True,
            False,
        )


def test_a_note_that_is_sent_again_is_kept_once(case, owner, call):
    for _ in range(2):
        call(owner, f"messages/{case}/notes", text="I rang", key="k")
    assert Event.objects.filter(kind="note").count() == 1
