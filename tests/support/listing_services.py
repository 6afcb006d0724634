"""Stand-ins for the lists of messages at RapidPro and Twilio. They page, throttle and list late."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from email.utils import format_datetime
from urllib.parse import urlencode

from django.utils import timezone

from tests.support.fake_gateway import Answer

OURS, SERVICE = "+15005550006", "MG" + "0" * 32


@dataclass
class Item:
    id: str
    text: str
    at: datetime
    listed_at: datetime
    sender: str = "+256772123456"
    to: str = OURS
    is_incoming: bool = True
    files: int = 0


class Service:
    """It lists newest first, and a cursor names the last item of its page."""

    def __init__(self, fake):
        self.fake, self.items, self.page_size, self.quota, self.calls = fake, [], 5, 3600, []
        fake.answer = self.answer

    def add(self, text, ago=timedelta(), late=timedelta(), **more):
        at = timezone.now().replace(microsecond=0) - ago
        self.items.append(Item(f"m{len(self.items):06}", text, at, at + late, **more))
        return self.items[-1]

    def answer(self, seen):
        now = timezone.now()
        recent = [at for at in self.calls if at > now - timedelta(hours=1)]
        if len(recent) >= self.quota:
            return Answer(429, {}, {"Retry-After": int(3601 - (now - recent[0]).total_seconds())})
        self.calls.append(now)
        query = seen.form
        after, last = datetime.fromisoformat(query[self.after]), query.get("cursor", "~")
        found = [each for each in self.items if after <= each.at and each.listed_at <= now]
        keyed = {f"{each.at} {each.id}": each for each in found if query.get("To", each.to) == each.to}
        keys = sorted((key for key in keyed if key < last), reverse=True)
        shown = keys[: self.page_size]
        next_url = f"{seen.path}?{urlencode(query | {'cursor': shown[-1]})}" if shown != keys else None
        return Answer(200, self.page([keyed[key] for key in shown], next_url))


class RapidPro(Service):
    kind, options, after = "rapidpro", {"token": "token"}, "after"

    def page(self, items, next_url):
        results = [
            {
                "uuid": each.id,
                "text": each.text,
                "urn": f"tel:{each.sender}",
                "direction": "in" if each.is_incoming else "out",
                "status": "handled" if each.is_incoming else "wired",
                "created_on": each.at.isoformat(),
                "attachments": [{"content_type": "audio/ogg", "url": f"{self.fake.url}/f"}] * each.files,
            }
            for each in items
        ]
        return {"next": next_url and self.fake.url + next_url, "results": results}


class Twilio(Service):
    kind, options, after = "twilio", {"account_sid": "AC1", "from": OURS}, "DateSent>"

    def page(self, items, next_url):
        messages = [
            {
                "sid": each.id,
                "body": each.text,
                "from": each.sender,
                "to": each.to,
                "direction": "inbound" if each.is_incoming else "outbound-api",
                "status": "received" if each.is_incoming else "sent",
                "date_sent": format_datetime(each.at),
                "num_media": str(each.files),
                "messaging_service_sid": SERVICE if each.to == OURS else None,
            }
            for each in items
        ]
        return {"next_page_uri": next_url, "messages": messages}
