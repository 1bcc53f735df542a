"""What a person does on the pages."""

from tests.support.browser import LAPTOP

PATIENCE_MS = 60_000
DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
    document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
}"""


class Visit:
    def __init__(self, browser):
        self.url, self.faults = "", []
        self.page = page = browser.new_context(reduced_motion="reduce").new_page()
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: self.faults.append(error.stack))
        page.on("dialog", lambda dialog: self.faults.append(dialog.message))
        page.on("console", lambda said: "Content Security Policy" in said.text and self.faults.append(said.text))
        page.on("request", self._check_address)

    def begin(self, service, prefix="", viewport=LAPTOP):
        self.url, self.faults = service.url + prefix, []
        self.page.context.clear_cookies()
        self.page.set_viewport_size(viewport)
        return self

    def _check_address(self, request):
        if not request.url.startswith((f"{self.url}/", "data:", "blob:")):
            self.faults.append(request.url)

    def open(self, path="/"):
        return self.page.goto(self.url + path)

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name).first.click()

    def unfold(self, title):
        self.page.locator("summary", has_text=title).first.click()

    def see(self, heading):
        self.page.get_by_role("heading", name=heading).wait_for()

    def sign_in(self, key):
        self.field("Key").fill(key)
        self.field("Key").press("Enter")

    def drop(self, files):
        self.page.evaluate(DROP, [[name, content.decode()] for name, content in files.items()])

    def choose_file(self, name, content, place="file"):
        chosen = {"name": name, "mimeType": "text/csv", "buffer": content}
        self.page.locator(f"[data-file={place}] input").set_input_files(chosen)

    def understood(self):
        """What the page says of the table, once it has been read."""
        self.page.wait_for_selector("#reading:not([aria-busy])")
        return " ".join(self.page.inner_text("#understood").split())

    def refusal_beside(self, control):
        """It must be what a screen reader gives as the control's description."""
        self.page.wait_for_selector(".refusal")
        assert control.get_attribute("aria-invalid") == "true"
        return self.page.inner_text("#" + control.get_attribute("aria-describedby").split()[0])

    def arrive(self, kind):
        """The id of the job, study or dataset that the page has gone on to."""
        self.page.wait_for_url(f"**/pages/{kind}/*")
        return self.page.url.rpartition("/")[2]

    def download(self, control):
        with self.page.expect_download() as started:
            control.click()
        return started.value.path().read_bytes()

    def rows(self):
        return self.page.locator("tbody th a").all_inner_texts()
