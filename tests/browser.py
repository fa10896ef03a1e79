"""Use the web app as a visitor does. The benchmark shares this."""

import base64
import shutil

from playwright.sync_api import expect

from tests.pictures import decoded

CHROMIUM = shutil.which("chromium")
PATIENCE = 120_000  # milliseconds
expect.set_options(timeout=PATIENCE)


class Visit:
    def __init__(self, browser, url, width=1440):
        self.page = browser.new_page(viewport={"width": width, "height": 1000})
        self.page.set_default_timeout(PATIENCE)
        self.requests, self.errors = [], []
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.on("pageerror", self.errors.append)
        self.page.goto(url)

    def note_icons(self):
        """Add the tab's icons to the requests. A browser without a window does not fetch them."""
        self.requests += self.page.locator("link[rel*=icon]").evaluate_all("links => links.map(link => link.href)")

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def upload(self, files, cells=None):
        self.page.get_by_role("main").or_(self.page.get_by_test_id("stMain")).locator(
            "input[type=file]"
        ).first.set_input_files(files)
        if cells:
            expect(self.page.locator(".cell")).to_have_count(cells)

    def picture_url(self):
        return self.page.locator(".picture").get_attribute("src")

    def picture(self):
        return decoded(base64.b64decode(self.picture_url().partition(",")[2]))

    def change(self, action):
        """Do something, and wait for the picture to change."""
        picture = self.page.locator(".picture").element_handle()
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

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label).click()
        self.page.get_by_role("option", name=option).first.click()

    def download(self, name="Download"):
        with self.page.expect_download() as download:
            self.page.get_by_role("button", name=name).click()
        return download.value.path().read_bytes()


def cell(photo):
    return f'[data-key="photo-{photo}"]'
