"""The inbox on a poor link: python -m benchmarks.slow_link DATA

Chromium adds 400 ms to every request. Measures what the first load transfers, and the time from a key
press to the frame that shows the next message.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import sync_playwright

from tests.support.harness import Deployment, find_browser

DECISIONS = 150
TIME_EACH_KEY = """() => {
  window.delays = [];
  addEventListener("keydown", (event) => {
    const shown = document.querySelector("#rows li[aria-current]");
    const check = () => document.querySelector("#rows li[aria-current]") === shown
      ? requestAnimationFrame(check)
      : setTimeout(() => delays.push(performance.now() - event.timeStamp));
    requestAnimationFrame(check);
  }, true);
}"""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    haiti = parser.parse_args().data.absolute() / "haiti"
    with (
        tempfile.TemporaryDirectory() as folder,
        Deployment(folder) as deployment,
        sync_playwright() as playwright,
    ):
        deployment.run("import_keywords", haiti / "en_keywords.csv")
        deployment.run("import_messages", haiti / "en_dev.csv", "--column", "categories=")
        login = json.loads(deployment.run("add_user", "reader", "--role", "analyst", "--json").stdout)
        deployment.serve().settle()
        tab = playwright.chromium.launch(executable_path=find_browser()).new_page()
        tab.goto(deployment.url)
        tab.get_by_label("Username").fill("reader")
        tab.get_by_label("Password").fill(login["password"])
        tab.keyboard.press("Enter")
        tab.wait_for_url("**/inbox/**")

        network, sizes = tab.context.new_cdp_session(tab), []
        network.send("Network.enable")
        network.send("Network.clearBrowserCache")
        network.on("Network.loadingFinished", lambda event: sizes.append(event["encodedDataLength"]))
        link = {"offline": False, "latency": 400, "downloadThroughput": -1, "uploadThroughput": -1}
        network.send("Network.emulateNetworkConditions", link)
        tab.goto(f"{deployment.url}/inbox/?category=food", wait_until="networkidle")
        print(f"first load, empty cache   {sum(sizes) / 1000:.0f} KB in {len(sizes)} requests")

        tab.evaluate(TIME_EACH_KEY)
        tab.keyboard.type("yn" * (DECISIONS // 2), delay=120)
        delays = sorted(tab.evaluate("delays"))
        assert len(delays) == DECISIONS
        print(
            f"key to next message       {statistics.median(delays):.0f} ms median, {delays[-1]:.0f} ms worst"
        )


if __name__ == "__main__":
    main()
