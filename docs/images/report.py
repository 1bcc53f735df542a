"""Takes the picture of a served report that the README shows: `python -m docs.images.report`."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image

from tests.support import Serve
from tests.support.browser import launch
from wolfsift_cli.samples import sample
from wolfsift_client import Client

with TemporaryDirectory() as folder, Serve(Path(folder)) as service, Client(service.url) as client, launch() as browser:
    table = Path(folder, "cancer.csv")
    sample([table])
    job = client.wait(client.submit(table, target="diagnosis", max_features=8))
    page = browser.new_page(viewport={"width": 1140, "height": 800}, device_scale_factor=1.5)
    page.goto(f"{service.url}/pages/jobs/{job.id}")
    fifth = page.locator(".features tbody th").nth(4).bounding_box()
    shot = page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": 1140, "height": fifth["y"]})
    # Few colours make a small file.
    picture = Image.open(io.BytesIO(shot)).convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE)
    picture.save(Path(__file__).with_suffix(".png"), optimize=True)
