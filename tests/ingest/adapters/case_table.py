"""The rows of a gateway's table of cases. `test_cases.py` says what a table holds, and runs each."""

from dataclasses import dataclass, field
from json import dumps
from urllib.parse import urlencode

from tests.support.fake_gateway import Answer

NUMBER = "+256772123456"
SHORT_CODE = "8500"
REPLY = "ماء @ 3 😀"


@dataclass
class Request:
    url: str
    body: str = ""
    content_type: str = "application/x-www-form-urlencoded"
    headers: dict = field(default_factory=dict)

    @classmethod
    def form(cls, url, fields, **headers):
        return cls(url, urlencode(fields), headers=headers)

    @classmethod
    def json(cls, url, fields, **headers):
        return cls(url, dumps(fields), "application/json", headers)

    def send(self, client):
        """As a proxy would pass it on: over plain HTTP, and to another host name."""
        path = self.url.removeprefix("https://sms.example.org")
        method = "POST" if self.body else "GET"
        return client.generic(method, path, self.body, self.content_type, headers=self.headers)


@dataclass
class Receives:
    label: str
    fields: object
    stored: dict | None = None  # what the message holds; None if there is to be none
    status: int = 200


@dataclass
class Sends:
    label: str
    answer: Answer
    state: str
    reason: str = ""
    opted_out: bool = False


@dataclass
class Reports:
    statuses: list
    state: str


def without(fields, name):
    return {key: value for key, value in fields.items() if key != name}
