"""Java and TypeScript against a real service. These need a JDK and npm's registry, so they run only when named."""

import json

import pytest

from tests.service.integrating import ROWS, Reader, example
from tests.support import Serve

SPEC = json.dumps({"dataset": ROWS, "optimizer": {"name": "ibgwo4", "iterations": 5}, "fitness": {"k": 3}})


@pytest.fixture(scope="module")
def keyed(tmp_path_factory):
    with Serve(tmp_path_factory.mktemp("keyed"), workers=1, api_keys="ann:secret", root_path="/ml") as service:
        yield service


def test_javas_default_client_submits_a_file_and_json(need, keyed, tmp_path):
    need("java")
    with_json = f"""
        job = send(HttpRequest.newBuilder(SERVER.resolve("jobs")).header("Content-Type", "application/json")
            .POST(BodyPublishers.ofString({json.dumps(SPEC)}))).headers().firstValue("Location").orElseThrow();
        System.out.println(send(HttpRequest.newBuilder(SERVER.resolve(job + "/features"))).body());
    }}}}"""
    (tmp_path / "Select.java").write_text(example("java").rstrip("} \n") + with_json)
    Reader(tmp_path, keyed.url, "secret").check_indices("java", "Select.java")


def test_generated_typescript_compiles_and_submits_a_file_and_json(need, keyed, tmp_path):
    need("npm")
    with_json = f"""
        const path = {{ id: answer(await api.POST("/jobs", {{ body: {SPEC} }})).id }};
        console.log(answer(await api.GET("/jobs/{{id}}/features", {{ params: {{ path }} }})).indices);
    """
    (tmp_path / "package.json").write_text('{"type": "module"}')
    (tmp_path / "select.ts").write_text(example("ts") + with_json)
    reader = Reader(tmp_path, keyed.url, "secret")
    reader.run("bash", "-ec", f"{example('sh')}npm install @types/node@20")
    reader.run("npx", "tsc", "--strict", "--module", "nodenext", "select.ts")
    reader.check_indices("node", "select.js")
