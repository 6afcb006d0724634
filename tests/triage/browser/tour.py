"""Finds every page, and opens it in a browser with all that can be unfolded."""

import html
import re
from pathlib import Path
from urllib.parse import urljoin, urlsplit

from axe_playwright_python.base import AXE_SCRIPT
from django.urls import get_resolver, resolve, reverse

LINK = re.compile(r'(?:href|hx-get)="([/?][^"#]*)')
SCRIPTS = [Path(__file__).with_name(name) for name in ("settling.js", "checks.js")]
PHONE, DESK = {"width": 360, "height": 740}, {"width": 1280, "height": 800}


def page_routes(patterns=None, namespace=""):
    """The name of each route outside the API, and whether it takes arguments."""
    routes = {}
    for each in get_resolver().url_patterns if patterns is None else patterns:
        if re.match(r"\^?(api|hooks)/", str(each.pattern)):
            continue
        if hasattr(each, "url_patterns"):
            routes |= page_routes(each.url_patterns, f"{each.namespace}:" if each.namespace else namespace)
        elif each.name:
            routes[namespace + each.name] = bool(each.pattern.regex.groups)
    return routes


def route_of(path):
    return resolve(urlsplit(path).path).view_name


def crawl(client, paths=()):
    """Gives the whole pages among `paths` and one of each other route, and all routes that answer."""
    waiting = [*paths, *(reverse(name) for name, has_arguments in page_routes().items() if not has_arguments)]
    found, tried, reached = [], set(), set()
    for path in waiting:
        if path.startswith(("/api/", "/static/")) or (route_of(path) in tried and path not in paths):
            continue
        tried.add(route_of(path))
        answer = client.get(path, follow=path in paths)
        is_refused = answer.status_code != 200 or answer.request["PATH_INFO"] == "/login/" != path
        if not is_refused and answer["Content-Type"].startswith("text/html"):
            reached.add(route_of(path))
            links = (urljoin(path, html.unescape(link)) for link in LINK.findall(answer.text))
            waiting += [link for link in dict.fromkeys(links) if link not in waiting]
            if "<html" in answer.text:
                found.append(path)
    return list(dict.fromkeys(found)), reached


def prepare(tab, language="en"):
    for script in SCRIPTS:
        tab.context.add_init_script(path=script)
    tab.context.add_init_script(f"window.loadAxe = () => {{ {AXE_SCRIPT} }}")
    speak(tab, language)
    return tab


def set_cookie(tab, name, value):
    tab.context.add_cookies([{"name": name, "value": value, "url": urljoin(tab.url, "/")}])


def speak(tab, language):
    set_cookie(tab, "django_language", language)


def report(complaints):
    return "\n".join(f"{where}: {each}" for where, found in complaints.items() for each in found)


def visit(tab, path):
    tab.goto(path)
    tab.evaluate("checks.unfold()")
