"""The HTTP API, on a real server. Limits that take long to reach are lowered on a copy in this process."""

import http.client
import io
import json
import subprocess
import sys
import threading
import zipfile
from pathlib import Path

import httpx
import numpy as np
import pytest
from fastapi.testclient import TestClient
from PIL import ImageCms

import collage
from collage.apps.http import tasks
from collage.apps.http.api import create_api
from collage.apps.http.guard import check_exposure
from collage.errors import CollageError
from collage.options import MachineOptions
from tests.pictures import decoded, encoded
from tests.servers import eventually, serving

SMALL = {"size": "600x400", "format": "png"}


@pytest.fixture
def api(server):
    with httpx.Client(base_url=f"{server.url}/api", timeout=120) as client:
        yield client


@pytest.fixture
def uploads(folder):
    return [("photos", (path.name, path.read_bytes(), "text/plain")) for path in sorted(folder.iterdir())]


def finished(client, job):
    return eventually(lambda: (now := client.get(f"/jobs/{job['id']}").json())["state"] in ("done", "failed") and now)


def test_a_collage_and_its_plan_are_what_python_makes(api, uploads, folder):
    options = {"gap": "1mm", "layout": "Rows", "title": "Été", "background": "#123"}
    directions = {"1.jpg": {"zoom": 2}}
    expected = collage.make(folder, "600x400", **options, directions=directions)
    form = SMALL | options | {"directions": json.dumps(directions)}
    answer = api.post("/collages", files=uploads, data=form)
    assert answer.headers["content-type"] == "image/png" and answer.content == expected.encode("png")
    (folder / "plan.json").write_bytes(api.post("/collages", files=uploads, data=form | {"result": "plan"}).content)
    assert np.array_equal(collage.open_project(folder / "plan.json").render().image, expected.image)


@pytest.mark.parametrize("style", ["polaroid", "look.toml"])
def test_a_style_is_a_name_or_a_file(api, uploads, folder, style, monkeypatch):
    monkeypatch.chdir(folder.parent)
    Path("look.toml").write_text('gap = 20\ntone = "sepia"\ncorners = 9')
    field = ("style", (None, style) if style == "polaroid" else (style, Path(style).read_bytes()))
    answer = api.post("/collages", files=[*uploads, field], data=SMALL | {"gap": 4})
    assert answer.content == collage.make(folder, "600x400", gap=4, style=style).encode("png")


def test_a_preview_is_printed_as_python_prints_it(api, uploads, folder, tmp_path):
    logo = ("logo", uploads[1][1])
    form = {"size": "600x400", "gap": 5, "captions": "name", "result": "plan"}
    plan = api.post("/collages", files=[*uploads, logo], data=form).content
    (folder / "plan.json").write_bytes(plan)
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    (tmp_path / "printer.icc").write_bytes(profile)
    project = collage.open_project(folder / "plan.json")
    project.save(tmp_path / "print.pdf", "6x4in", dpi=150, crop_marks=True, profile=tmp_path / "printer.icc")
    renamed = [("photos", ("any name", file[1])) for _, file in reversed(uploads)]
    files = [("plan", plan), ("profile", profile), *renamed]
    answer = api.post("/render", files=files, data={"size": "6x4in", "dpi": 150, "crop_marks": True, "format": "pdf"})
    assert answer.content == (tmp_path / "print.pdf").read_bytes()


def test_a_book_in_a_collage_file_is_drawn_as_a_job(api, folder):
    bundle = collage.arrange(folder, size=(300, 200), per_page=2).bundle()
    job = api.post("/render/jobs", files={"plan": bundle}).json()
    assert finished(api, job)["state"] == "done"
    assert api.get(f"/jobs/{job['id']}/result").content == collage.open_project(bundle).encode()


def test_a_plan_gets_no_file_from_the_servers_disk_and_keeps_to_the_limits(api, uploads, folder):
    collage.arrange(folder, size=(300, 200)).save_plan(folder.parent / "plan.json")
    plan = json.loads((folder.parent / "plan.json").read_text())
    plan["photos"]["0"]["path"] = str(folder / "0.jpg")
    plan = ("plan", json.dumps(plan).encode())
    for files, form, message in [
        ([plan, *uploads[1:]], {}, "0.jpg is missing"),
        ([plan, *uploads], {"profile": str(folder / "0.jpg")}, "Bad profile"),
        ([plan, *uploads], {"size": "A0"}, "100 megapixels"),
        ([("plan", b"junk")], {}, "not a plan"),
    ]:
        answer = api.post("/render", files=files, data=form)
        assert answer.status_code == 422 and message in answer.json()["detail"]


def test_score_retarget_and_assess(api, uploads, folder):
    assert [len(photo["faces"]) for photo in api.post("/score", files=uploads).json()["photos"]][::2] == [1, 0]
    fitted = api.post("/retarget", files={"photo": uploads[0][1]}, data=SMALL).content
    assert np.array_equal(decoded(fitted), collage.retarget(folder / "0.jpg", "600x400").image)
    [verdict] = api.post("/assess", files={"source": uploads[0][1], "results": ("r.png", fitted)}).json()
    assert verdict["quality"] == pytest.approx(collage.assess(folder / "0.jpg", fitted), abs=1e-3)


def test_crops_come_as_an_archive_or_as_rectangles(api, uploads, folder):
    photo, sizes = {"photo": uploads[0][1]}, ["4:5", "100x", "90x60"]
    form = {"size": sizes, "focus": "0.2,0.3", "format": "AVIF", "quality": 40}
    archive = zipfile.ZipFile(io.BytesIO(api.post("/retarget", files=photo, data=form).content))
    assert archive.namelist() == ["4-5.avif", "100x.avif", "90x60.avif", "crops.json"]
    for size, record in zip(sizes, json.loads(archive.read("crops.json")), strict=True):
        expected = collage.retarget(folder / "0.jpg", size, focus=(0.2, 0.3), quality=40)
        assert archive.read(record["file"]) == expected.encode("avif") and tuple(record["box"]) == expected.box
    [record] = api.post("/retarget", files=photo, data={"size": "5:1", "result": "Box"}).json()
    assert record["carrier"] == "crop" and tuple(record["box"]) == collage.retarget(folder / "0.jpg", "5:1", "crop").box
    too_large = api.post("/retarget", files=photo, data={"size": "12000x"})
    assert too_large.status_code == 422 and "100 megapixels" in too_large.text


@pytest.mark.parametrize(("name", "keep", "used"), [("copy.jpg", False, 1), ("copy.jpg", True, 2), ("0.jpg", False, 2)])
def test_twins_in_an_upload_are_used_once(api, uploads, name, keep, used):
    files = [uploads[0], ("photos", (name, uploads[0][1][1]))]
    answer = api.post("/collages", files=files, data=SMALL | {"result": "plan", "keep_twins": keep})
    assert len(answer.json()["photos"]) == used
    assert ("copy.jpg: the same photo as 0.jpg" in answer.headers.get("X-Left-Out", "")) == (used == 1)


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("size", "big", "Bad size"),
        ("size", "12000x12000", "100 megapixels"),
        ("gap", "300", "too small"),
        ("colour", "red", "Unknown option colour"),
        ("model_dir", "models", "Unknown option model_dir"),
        ("layout", "mine.txt", "Bad layout"),
        ("background_photo", "photos/0.jpg", "Bad background_photo"),
        ("directions", "{", "Bad directions"),
        ("directions", '{"9.jpg": {"uncut": true}}', "9.jpg"),
        ("format", "doc", "Bad format"),
    ],
)
def test_a_bad_field_is_named(api, uploads, field, value, message):
    answer = api.post("/collages", files=uploads, data=SMALL | {field: value})
    assert answer.status_code == 422 and message in answer.json()["detail"]


def test_a_path_is_not_a_photo(api, folder):
    answer = api.post("/collages", files={"photos": (None, str(folder / "0.jpg"))})
    assert answer.status_code == 422 and "photos" in answer.text
    assert api.post("/collages", json={"photos": [str(folder)]}).status_code == 415


def test_a_bad_file_is_named_and_may_be_skipped(api, uploads):
    uploads.append(("photos", ("nøtes.jpg", b"hello")))
    answer = api.post("/collages", files=uploads, data=SMALL)
    assert answer.status_code == 422 and "nøtes.jpg: not an image" in answer.json()["detail"]
    answer = api.post("/collages", files=uploads, data=SMALL | {"skip_unreadable": "true"})
    assert decoded(answer.content).shape == (400, 600, 3) and "nøtes.jpg" in json.loads(answer.headers["x-skipped"])[0]


@pytest.mark.parametrize(
    ("length", "start", "status"),
    [
        (2 * 10**9, b"", 413),
        (10**8, b'--b\r\nContent-Disposition: form-data; name="photos"; filename="a"\r\n\r\nx\r\n' * 502, 413),
        (10**8, b'--b\r\nContent-Disposition: form-data; name="size"\r\n\r\n15000x15000\r\n--b\r\n', 422),
    ],
    ids=["bytes", "photos", "canvas"],
)
def test_limits_apply_before_the_body_has_arrived(server, length, start, status):
    connection = http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)
    headers = {"Content-Type": "multipart/form-data; boundary=b", "Content-Length": length}
    connection.request("POST", "/api/collages", start, headers)
    assert connection.getresponse().status == status


def test_a_job_is_polled_fetched_and_deleted(api, uploads):
    job = api.post("/jobs", files=uploads, data=SMALL | {"per_page": 2}).json()
    assert finished(api, job).items() >= {"state": "done", "done": 2, "total": 2}.items()
    assert zipfile.ZipFile(io.BytesIO(api.get(f"/jobs/{job['id']}/result").content)).namelist() == [
        "page-1.png",
        "page-2.png",
    ]
    assert [api.delete(f"/jobs/{job['id']}").status_code for _ in range(2)] == [200, 404]
    failed = api.post("/jobs", files={"photos": ("a.jpg", b"junk")}).json()
    assert "a.jpg" in finished(api, failed)["error"]


def test_a_full_queue_refuses_and_jobs_are_cancelled_and_expire(monkeypatch, uploads):
    release, stopped = threading.Event(), []

    def slow(progress):
        try:
            while not release.wait(0.01):
                progress("Waiting", 0, 1)
            return tasks.Answer(b"{}")
        finally:
            stopped.append(True)

    monkeypatch.setattr(tasks, "make", lambda form, machine: tasks.Task(slow))
    monkeypatch.setattr("collage.apps.http.queue.PLACES", 2)
    monkeypatch.setattr("collage.apps.http.queue.KEPT_SECONDS", 0.5)
    with TestClient(create_api(MachineOptions())) as client:
        try:
            first, second, third = (client.post("/jobs", files=uploads) for _ in range(3))
            assert (second.status_code, third.status_code, third.headers["retry-after"]) == (202, 429, "2")
            assert client.get(f"/jobs/{first.json()['id']}/result").status_code == 409
            client.delete(f"/jobs/{first.json()['id']}")
            eventually(lambda: stopped and client.get("/health").json()["queued"] == 1)
        finally:
            release.set()
        assert finished(client, second.json())["state"] == "done"
        eventually(lambda: client.get(f"/jobs/{second.json()['id']}").status_code == 404)


def test_a_body_of_unstated_length_is_counted(monkeypatch):
    monkeypatch.setattr("collage.apps.http.receiving.MOST_BYTES", 1000)
    body = iter([b'--b\r\nContent-Disposition: form-data; name="photos"; filename="a"\r\n\r\n', bytes(2000)])
    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    assert TestClient(create_api(MachineOptions())).post("/score", content=body, headers=headers).status_code == 413


def test_another_site_is_refused(api, server, uploads):
    statuses = [
        api.post("/score", files=uploads, headers={"Origin": o}).status_code
        for o in (server.url, "http://a.example", "null")
    ]
    assert statuses == [200, 403, 403]


@pytest.mark.parametrize("command", [["--api-only"], []], ids=["alone", "with the web app"])
def test_a_token_guards_everything_but_health(command, tmp_path):
    token = "a made-up test token"
    with serving("collage", "serve", *command, "--port", folder=tmp_path, COLLAGE_TOKEN=token) as server:
        client = httpx.Client(base_url=server.url, headers={"Host": "photos.example"}, timeout=60)
        assert [client.get(path).status_code for path in ("/", "/api/docs", "/api/health")] == [401, 401, 200]
        offers = [client.get("/api/docs", headers={"Authorization": f"Bearer {offer}"}) for offer in (token, "wrong")]
        assert [answer.status_code for answer in offers] == [200, 401]
        assert client.get("/", params={"token": token}, follow_redirects=True).status_code == (404 if command else 200)


@pytest.mark.parametrize(("host", "token"), [("0.0.0.0", ""), ("", ""), ("::", "short"), ("photos.example", "")])
def test_any_address_but_loopback_needs_a_token(host, token):
    with pytest.raises(CollageError, match="needs a token"):
        check_exposure(host, token)


def test_schemathesis_finds_no_server_error(server, tmp_path):
    command = ["-m", "schemathesis.cli", "run", f"{server.url}/api/openapi.json", "--checks", "not_a_server_error"]
    settings = ["--max-examples", "25", "--seed", "0", "--phases", "coverage,fuzzing", "--request-timeout", "60"]
    run = subprocess.run([sys.executable, *command, *settings], cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == 0 and "Tested: 11" in run.stdout, run.stdout


@pytest.mark.parametrize("seed", range(3))
def test_odd_options_with_real_photos_are_met_or_refused(api, seed):
    choices = {
        "size": ["1x1", "3x900", "900x2", "64x64", "a6"],
        "dpi": ["10", "72"],
        "layout": ["auto", "rows", "columns", "grid", "hero", "triptych"],
        "gap": ["0", "1", "30"],
        "margin": ["0", "31"],
        "corners": ["1", "9999"],
        "bleed": ["1", "9"],
        "title": [" ", "x" * 300, "\u202e\0"],
        "captions": ["name", "date"],
        "background": ["transparent", "#0001"],
        "carrier": ["pad", "seam", "sns", "shiftmap"],
        "order": ["given", "time"],
        "pick": ["1", "99"],
        "per_page": ["1", "2"],
        "format": ["pdf", "webp", "tif"],
    }
    rng, statuses = np.random.default_rng(seed), []
    files = [
        ("photos", (f"{n}.png", encoded(np.full((h, w, 4), 99, np.uint8))))
        for n, (w, h) in enumerate([(1, 1), (90, 2), (40, 50)])
    ]
    for _ in range(40):
        form = {
            name: str(rng.choice(values)) for name, values in choices.items() if name == "size" or rng.random() < 0.4
        }
        statuses.append(api.post("/collages", files=files, data=form).status_code)
        assert statuses[-1] in (200, 422), form
    assert statuses.count(200) > 8
