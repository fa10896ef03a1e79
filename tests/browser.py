"""Use the web app as a visitor does. The benchmark shares this."""

import shutil

from playwright.sync_api import expect

import collage
from tests.pictures import decoded

CHROMIUM = shutil.which("chromium")
PATIENCE = 60_000  # milliseconds
expect.set_options(timeout=PATIENCE)


class Visit:
    """One browser, with cookies of its own. `settings` are those of Playwright's contexts."""

    def __init__(self, browser, url, width=1440, height=1000, **settings):
        self.url, self.context = url, browser.new_context(viewport={"width": width, "height": height}, **settings)
        self.context.set_default_timeout(PATIENCE)
        self.requests, self.errors = [], []
        self.page = self.new_tab()

    def new_tab(self):
        page = self.context.new_page()
        page.on("request", lambda request: self.requests.append(request.url))
        page.on("pageerror", self.errors.append)
        page.on("dialog", lambda dialog: dialog.accept())
        page.goto(self.url)
        return page

    def close(self):
        self.context.close()

    def note_icons(self):
        """Add the tab's icons to the requests. A browser without a window does not fetch them."""
        self.requests += self.page.locator("link[rel*=icon]").evaluate_all("links => links.map(link => link.href)")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def go(self, title):
        self.page.get_by_role("link", name=title).click()

    def upload(self, files, cells=None, to=None):
        chooser = self.field(to) if to else self.page.locator(".studio input[type=file]").first
        chooser.set_input_files(files)
        if cells:
            expect(self.page.locator(".cell")).to_have_count(cells)
            self.settle()

    def settle(self):
        """Wait until all is saved, and the picture shows it."""
        expect(self.page.locator(".studio > [aria-busy]")).to_have_attribute("aria-busy", "false")
        for picture in self.page.locator(".picture").all():
            self.page.wait_for_function("image => image.complete && image.naturalWidth", arg=picture.element_handle())

    def picture_url(self):
        return self.url + self.page.locator(".picture").first.get_attribute("src")

    def picture(self):
        self.settle()
        return decoded(self.context.request.get(self.picture_url()).body())

    def change(self, action):
        """Do something, and wait for the picture to change."""
        picture = self.page.locator(".picture").first.element_handle()
        picture.evaluate("image => { image.before = image.src }")
        action()
        self.page.wait_for_function("image => image.src !== image.before && image.complete", arg=picture)

    def middle(self, selector):
        box = self.page.locator(selector).first.bounding_box()
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def drag(self, start, end):
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=3)
        self.page.mouse.up()

    def touch(self, *strokes):
        """Move a finger along each stroke, a start and an end, all at once."""
        session = self.context.new_cdp_session(self.page)
        for step in range(9):
            points = [
                {"x": x + (end_x - x) * step / 8, "y": y + (end_y - y) * step / 8, "id": finger}
                for finger, ((x, y), (end_x, end_y)) in enumerate(strokes)
            ]
            session.send(
                "Input.dispatchTouchEvent", {"type": "touchMove" if step else "touchStart", "touchPoints": points}
            )
            self.page.wait_for_timeout(20)
        session.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

    def choose(self, label, option):
        self.field(label).select_option(label=option)

    def download(self, name="Download", role="button"):
        with self.page.expect_download() as download:
            self.page.get_by_role(role, name=name, exact=True).click()
        self.downloaded_from = download.value.url
        return download.value.path().read_bytes()

    def project(self):
        return collage.open_project(self.download("Save project"))


def cell(item):
    return f'[data-key="item-{item}"]'
