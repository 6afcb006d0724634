from triage.accounts.models import Team


def test_the_board_counts_by_owner_and_partner_only_what_the_reader_may_see(
    wait, line, water, abuse, supervisor, make_user, receive, api
):
    analyst, agency = (
        make_user("analyst", [abuse], is_limited=False),
        Team.objects.create(name="Aid", is_partner=True),
    )
    answered, referred, resolved, free, secret = ids = receive("a", "b", "c", "d", "raped")

    def post(user, path, **body):
        answer = api(user).post(f"/api/v1/{path}/", body)
        assert answer.status_code < 300, answer.content
        return answer

    post(analyst, "decisions", action="yes", category="water", messages=ids)
    wait(hours=2)
    for pk in (answered, secret):
        post(analyst, f"messages/{pk}/replies", text="We are coming")
    post(analyst, "outcomes", messages=[resolved], outcome="resolved")
    referral = post(
        analyst, f"messages/{referred}/referrals", category="water", partner=agency.pk, shared=["text"]
    )
    wait(hours=1)
    post(make_user("partner", team=agency), f"referrals/{referral.json()['id']}/answer", accept=True)
    wait(days=3)

    board = api(supervisor).get("/api/v1/board/").json()
    columns = ("open", "overdue", "replied", "resolved", "first_reply_seconds")
    lines = {line["name"]: [line[name] for name in columns] for line in board["owners"] + board["partners"]}
    assert lines == {
        analyst.username: [2, 1, 1, 1, 7200],
        "Nobody": [1, 1, 0, 0, None],
        supervisor.username: [0, 0, 0, 0, None],
        "Aid": [1, 0, 1, 0, 3600],
    }
    listed = api(supervisor).get("/api/v1/messages/", {"assignee": "nobody", "state": "open_case"}).json()
    assert [each["id"] for each in listed["results"]] == [free]
