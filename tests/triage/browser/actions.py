from benchmarks.harness import wait_until


def follow(control):
    """Clicks something that leads to a page, and waits until that page is whole and its scripts have run."""
    with control.page.expect_navigation():
        control.click()


def hold(tab, pattern):
    """Keeps back the next request for such a URL, as a slow link would, until `release()`."""
    seen = []
    tab.route(pattern, lambda route: route.continue_() if seen else seen.append(route))

    def release():
        wait_until(lambda: tab.evaluate("0") or seen)  # Playwright hears of requests only while it is called.
        seen[0].continue_()

    return release
