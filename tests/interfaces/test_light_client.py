"""The distribution wolfsift-client: built as pip builds it, and run with only what it declares."""

import json
import shutil
import subprocess
import sys
import tarfile
import zipfile
from email import message_from_bytes
from importlib.metadata import distribution
from pathlib import Path

import pytest
from hatchling.builders.sdist import SdistBuilder
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

import wolfsift
import wolfsift_client
from tests.interfaces.tables import QUICK, planted

ROOT = Path(__file__).parents[2]


def members(wheel):
    with zipfile.ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """From the sdist, far from the repository."""
    folder = tmp_path_factory.mktemp("light")
    (sdist,) = SdistBuilder(str(ROOT / "client")).build(directory=str(folder))
    with tarfile.open(sdist) as archive:
        archive.extractall(folder / "unpacked", filter="data")
    (source,) = (folder / "unpacked").iterdir()
    return next(WheelBuilder(str(source)).build(directory=str(folder), versions=["standard"]))


def files_needed(requirements, extra=""):
    for each in map(Requirement, requirements or ()):
        if not each.marker or each.marker.evaluate({"extra": extra}):
            found = distribution(each.name)
            yield from ((file, file.locate()) for file in found.files if ".." not in file.parts)
            yield from files_needed(found.requires)


def install(wheel, folder, extra=""):
    """The wheel, and links to what it requires. It gives the size of both."""
    metadata = next(message_from_bytes(text) for name, text in members(wheel).items() if name.endswith("/METADATA"))
    files = dict(files_needed(metadata.get_all("Requires-Dist"), extra))
    shutil.unpack_archive(wheel, folder, "zip")
    for top, place in {file.parts[0]: place.parents[len(file.parts) - 1] for file, place in files.items()}.items():
        (folder / top).symlink_to(place / top)
    return sum(map(len, members(wheel).values())) + sum(each.stat().st_size for each in files.values() if each.exists())


def python(site, script, *arguments):
    """With nothing on its path but the standard library and `site`."""
    script = f"import sys; sys.path.append({str(site)!r})\n{script}"
    return subprocess.run([sys.executable, "-I", "-S", "-c", script, *arguments], capture_output=True, text=True)


def test_the_wheel_is_pure_and_the_same_from_the_repository(wheel, tmp_path):
    assert Path(wheel).name == f"wolfsift_client-{wolfsift.__version__}-py3-none-any.whl"
    direct = next(WheelBuilder(str(ROOT / "client")).build(directory=str(tmp_path), versions=["standard"]))
    assert members(direct) == members(wheel)
    assert {"wolfsift_client/py.typed", "wolfsift_contract/results.py"} <= members(wheel).keys()
    assert not [name for name in members(wheel) if name.endswith(".pyc")]


ALONE = """
import asyncio, json, pathlib
from wolfsift_client import AsyncClient, Client, MissingExtra
url, (X, y, spec) = sys.argv[1], json.loads(sys.argv[2])
client = Client(url)
job = client.wait(client.submit(X, y, **spec))
found = [client.features(job).indices, client.predict(job, X[:4]).predictions]
for data in ("wine.csv", pathlib.Path("wine.csv").read_bytes()):
    found.append(asyncio.run(AsyncClient(url).select(data, target="cultivar", **spec)).indices)
class Frame: pass
asks = client.model, client.reduced, lambda job: client.wait(job, progress=True), lambda job: client.submit(Frame())
for ask in asks:
    try:
        ask(job)
    except MissingExtra as error:
        found.append(str(error))
print(json.dumps(found))
"""


def test_alone_it_is_small_sends_files_and_lists_and_says_what_needs_more(wheel, service, folder):
    size = install(wheel, site := folder / "site")
    assert 5e6 < size < 30e6
    X, y = planted()
    spec = {"optimizer": QUICK, "validation": None}
    done = python(site, ALONE, service.url, json.dumps([X.to_numpy().tolist(), y.tolist(), spec]))
    assert done.stderr == ""
    *answers, model, reduced, bar, frame = json.loads(done.stdout)
    wine = wolfsift.select("wine.csv", target="cultivar", **spec).indices
    assert answers == [[2], ["0", "1", "0", "1"], wine, wine]
    assert "whole library" in model
    assert ["[frames]" in reduced, "[progress]" in bar, "[frames]" in frame] == [True] * 3


FRAMES = """
import json, pandas, wolfsift_client
client, X = wolfsift_client.Client(sys.argv[1]), pandas.read_csv("genes.csv")
job = client.wait(client.submit(X, X.pop("class")[::-1], **json.loads(sys.argv[2])))
print(json.dumps([job.result.model_dump(mode="json"), len(client.reduced(job))]))
"""


def test_with_its_extra_it_sends_frames_with_no_library(wheel, service, folder):
    install(wheel, site := folder / "site", "frames")
    done = python(site, FRAMES, service.url, json.dumps({"optimizer": QUICK}))
    assert done.stderr == ""
    expected = wolfsift.select("genes.csv", target="class", optimizer=QUICK)
    assert json.loads(done.stdout) == [expected.result.model_dump(mode="json"), 60]


def test_beside_the_library_it_shares_its_errors_and_a_clash_is_explained(wheel, tmp_path):
    assert wolfsift_client.InvalidInput is wolfsift.InvalidInput
    shutil.unpack_archive(wheel, tmp_path, "zip")
    (tmp_path / "wolfsift").symlink_to(Path(wolfsift.__file__).parent)
    assert python(tmp_path, "import wolfsift").stderr == ""
    (tmp_path / "wolfsift_contract/__init__.py").write_text('__version__ = "99.0"')
    assert "pip uninstall wolfsift-client" in python(tmp_path, "import wolfsift").stderr
    shutil.rmtree(tmp_path / "wolfsift_contract")
    assert "pip uninstall wolfsift-client" in python(tmp_path, "import wolfsift").stderr
