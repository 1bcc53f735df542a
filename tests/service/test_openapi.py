import json
import re
import subprocess
import sys

from tests.support import Serve
from tests.support.servers import environment
from tests.support.work import QUICK, WAIT, accepted, table, upload

OPERATIONS = {
    *("submit_job", "list_jobs", "get_job", "cancel_job", "delete_job"),
    *("get_job_features", "get_job_report", "get_job_page", "stream_job_events"),
    *("predict_rows", "get_job_model", "get_job_held_out", "get_job_reduced"),
    *("create_dataset", "list_datasets", "get_dataset", "delete_dataset"),
    *(
        "submit_study",
        "list_studies",
        "get_study",
        "cancel_study",
        "delete_study",
        "get_study_report",
        "get_study_page",
    ),
    *("list_optimizers", "get_health", "get_readiness", "get_metrics"),
}
CHECKS = (
    "not_a_server_error,status_code_conformance,content_type_conformance,response_headers_conformance,"
    "response_schema_conformance,ignored_auth"
)


def test_the_document_is_whole_and_its_example_runs(service):
    with service.client() as http:
        document = accepted(http.get("/openapi.json"))
        bodies = document["paths"]["/jobs"]["post"]["requestBody"]["content"]
        job = accepted(http.post("/jobs", json=bodies["application/json"]["examples"]["inline"]["value"], headers=WAIT))
        bodies = document["paths"]["/jobs/{id}/predictions"]["post"]["requestBody"]["content"]
        row = bodies["application/json"]["examples"]["one row"]["value"]
        assert accepted(http.post(f"/jobs/{job['id']}/predictions", json=row))["predictions"] == ["b"]
    assert job["result"]["names"] == ["signal"]
    schemas = document["components"]["schemas"]
    assert {each["operationId"] for methods in document["paths"].values() for each in methods.values()} == OPERATIONS
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', json.dumps(document))) <= schemas.keys()
    assert "#/$defs" not in json.dumps(document)
    assert "HTTPValidationError" not in schemas
    assert schemas["JobUpload"]["properties"]["file"]["format"] == "binary"
    # openapi-typescript makes any field with a default required.
    for model in schemas.values():
        assert {name for name, field in model["properties"].items() if "default" in field} <= {
            *model.get("required", [])
        }
    assert schemas["JobRequest"]["required"] == ["dataset"]
    assert schemas["JobRequest"]["properties"]["runs"]["description"].endswith("Default: `1`.")


def test_schemathesis_finds_no_fault(need, tmp_path):
    need("schemathesis")
    # Small limits keep any job that it starts short.
    with Serve(tmp_path, workers=1, api_keys="fuzz:secret", max_work_hours=1e-4) as service:
        with service.client("secret") as http:
            job = accepted(upload(http, "/jobs", table(), WAIT, **QUICK | {"validation": {}}))
            body = {"datasets": [job["dataset"]["id"]], "optimizers": dict.fromkeys("ab", QUICK["optimizer"])}
            accepted(http.post("/studies", json=body, headers=WAIT))
        command = [sys.executable, "-m", "schemathesis.cli", "run", f"{service.url}/openapi.json", "--checks", CHECKS]
        options = ["--seed=1", "--max-examples=10", "--phases=examples,fuzzing", "--suppress-health-check=all"]
        ended = subprocess.run(
            [*command, *options, "--request-timeout=60", "-H", "Authorization: Bearer secret"],
            cwd=tmp_path,
            env=environment({}),
            capture_output=True,
            text=True,
        )
    assert ended.returncode == 0, ended.stdout + ended.stderr
    assert len(service.records("request refused", owner="fuzz")) > 30
