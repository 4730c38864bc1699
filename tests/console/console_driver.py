"""The console in a browser tab, found by role and label as a person would find it."""

import re
from pathlib import Path

from playwright.sync_api import expect

from rig.serve import API_KEY

# Cards clip what they hold, so the document's width alone would miss an overflow inside one.
TOO_WIDE = """() => [document.documentElement, ...document.querySelectorAll("nav, .card, .table, .figures > *, dialog")]
    .filter((box) => box.scrollWidth > box.clientWidth || box.getBoundingClientRect().right > innerWidth)
    .map((box) => `${box.tagName} ${box.className}`)"""


class Console:
    def __init__(self, page, crawler):
        self.page = page
        self.crawler = crawler
        self.errors = []
        self.requests = []
        self._tolerated = []
        self.main = page.get_by_role("main")
        self.dialog = page.get_by_role("dialog")
        self.complaint = self.dialog.get_by_role("alert")
        self.toast = page.locator("#toasts")
        self.notices = page.get_by_role("status")
        page.on("console", self._note_message)
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.context.on("request", lambda request: self.requests.append(request.url))

    def _note_message(self, message):
        is_tolerated = any(re.match(f"Failed to load resource: .*{cause}", message.text) for cause in self._tolerated)
        if message.type in ("error", "warning") and not is_tolerated:
            self.errors.append(message.text)

    def tolerate(self, *causes):
        """Chromium logs every refused request, so a test names the statuses that it provokes."""
        self._tolerated += causes

    def sign_in(self, route="", key=API_KEY):
        self.page.goto(f"{self.crawler.url}/#/{route}")
        self.page.get_by_label("API key").fill(key)
        self.press("Sign in")
        expect(self.page.get_by_role("navigation")).to_be_visible()
        expect(self.title()).to_be_visible()

    def open(self, route, title):
        self.page.goto(f"{self.crawler.url}/#/{route}")
        expect(self.title()).to_contain_text(title)

    def go(self, section):
        self.page.get_by_role("navigation").get_by_role("link", name=section).click()
        expect(self.title()).to_have_text(section)

    def title(self):
        return self.main.get_by_role("heading", level=1)

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    def press(self, name, within=None):
        """Waits, as a person would, until the button has finished its last action."""
        self.button(name, within).and_(self.page.locator(":not([aria-busy])")).click()

    def fill(self, values, within=None):
        """By label. A list's choice is given by its text."""
        for label, value in values.items():
            control = (within or self.dialog).get_by_label(label, exact=True).and_(self.page.locator("input, select"))
            if control.evaluate("control => control.tagName") == "SELECT":
                control.select_option(label=value)
            elif isinstance(value, bool):
                control.set_checked(value)
            else:
                control.fill(str(value))

    def cells(self, column, within=None):
        return (within or self.main).locator(f"td[data-label='{column}']")

    def card(self, title):
        return self.main.get_by_role("region", name=title, exact=True)

    def rows(self, within=None):
        return (within or self.main).locator("tbody tr")

    def figure(self, label):
        return self.main.locator(".figures > div").filter(has=self.page.get_by_text(label, exact=True))

    def download(self, button):
        with self.page.expect_download() as download:
            self.press(button)
        return download.value.suggested_filename, Path(download.value.path()).read_bytes()

    def choose_file(self, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.dialog.locator("input[type=file]").set_input_files(file)

    def wait_for_refresh(self):
        """The second of two refreshes starts only after the first has been drawn."""
        for _ in range(2):
            self.page.wait_for_event("request", lambda request: request.url.endswith("/v1/status"))
