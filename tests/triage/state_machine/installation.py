"""A small installation with its staff, reached only through the API and the background jobs."""

import csv
import io

from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from ingest.gateways import add_gateway
from tests.triage.state_machine.model import KEYWORDS
from triage.accounts.models import Team
from triage.core.jobs import all_jobs

# Each person's role, and the restricted categories that they are cleared for.
STAFF = {
    "analyst": ("analyst", set()),
    "supervisor": ("supervisor", set()),
    "admin": ("admin", set()),
    "abuse_officer": ("analyst", {"abuse"}),
    "fraud_officer": ("supervisor", {"fraud"}),
    "director": ("supervisor", {"abuse", "fraud", "health"}),
}
EXPORTERS = [name for name, (role, _cleared) in STAFF.items() if role != "analyst"]
READING_JOBS = ["categories.triage_new_messages", "categories.reread"]
IMPORT_JOBS = ["files.run_imports", *READING_JOBS]
RETENTION_JOBS = ["protection.plan_retention", "protection.retain"]
BACKGROUND_APPS = ("categories", "files", "inbox", "replies", "protection")


def cleared_for(category):
    return [name for name, (_role, cleared) in STAFF.items() if category in cleared]


def rows_of(export):
    return list(csv.DictReader(io.StringIO(export.decode("utf-8-sig"))))


class Installation:
    def __init__(self, make_user, api):
        self.partner = Team.objects.create(name="Partner agency", is_partner=True)
        users = {name: make_user(role, username=name) for name, (role, _cleared) in STAFF.items()}
        self.keys = {name: f"user-{user.pk}" for name, user in users.items()}
        self.clients = {name: api(user) for name, user in users.items()}
        self.clients["partner"] = api(make_user("partner", team=self.partner))
        self.clients["gateway"] = APIClient(headers={"Authorization": f"Bearer {add_gateway('line').secret}"})
        for name, keyword in KEYWORDS.items():
            is_restricted = name in ("abuse", "fraud")
            cleared = {"restricted": True, "cleared": cleared_for(name)} if is_restricted else {}
            self.call("admin", "post", "categories/", name=name, keywords=keyword, **cleared)
            if is_restricted:
                self.call("admin", "put", f"categories/{name}/screen/", kinds=[name])

    def call(self, who, method, path, *, may_refuse=(), **data):
        """Gives the response, or None for one of the refusals that the caller expects."""
        encoding = {} if method == "get" else {"format": "multipart" if "file" in data else "json"}
        response = getattr(self.clients[who], method)(f"/api/v1/{path}", data, **encoding)
        if response.status_code in may_refuse:
            return None
        assert response.status_code < 300, (who, method, path, response.content)
        return response

    def results(self, who, path, **filters):
        listing = self.call(who, "get", path, limit=100, **filters).json()
        assert not listing["next"]
        return listing["results"]

    def listed(self, who, **filters):
        return {message["id"] for message in self.results(who, "messages/", **filters)}

    def desk(self, who):
        """The messages that they see and the cases of those, each by its id."""
        messages = {message["id"]: message for message in self.results(who, "messages/")}
        ids = {message["case"] for message in messages.values()} - {None}
        return messages, {pk: self.call(who, "get", f"cases/{pk}/").json() for pk in ids}

    def export(self, who):
        return b"".join(self.call(who, "get", "export/").streaming_content)

    def import_file(self, who, contents):
        upload = self.call(who, "post", "imports/", file=SimpleUploadedFile("messages.csv", contents)).json()
        self.call(who, "post", f"imports/{upload['id']}/start/")
        self.run(IMPORT_JOBS)
        report = self.call(who, "get", f"imports/{upload['id']}/").json()
        assert (report["state"], report["rejected"]) == ("done", 0), report
        return report["added"]

    def run(self, job_names):
        while sum(all_jobs()[name].step() or 0 for name in job_names):
            pass

    def run_every_job(self):
        """But for retention, after which the model has to learn what was erased."""
        names = [name for name in all_jobs() if name.split(".")[0] in BACKGROUND_APPS]
        self.run([name for name in names if name not in RETENTION_JOBS and ".warm_" not in name])
