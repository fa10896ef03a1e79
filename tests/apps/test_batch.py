import json
import os
import subprocess
import sys

import numpy as np
import psutil
import pytest
from PIL import Image

import collage
from collage.apps.batch import work
from collage.photos.photo import Photo
from collage.photos.pixel_cache import PixelCache
from tests.apps.test_cli import run
from tests.servers import eventually


def write_jobs(folder, count, **options):
    jobs = [
        {"photos": ["photos"], "output": f"out/{n}.png", "size": "300x200", "seed": n} | options for n in range(count)
    ]
    (path := folder.parent / "jobs.jsonl").write_text("\n".join(map(json.dumps, jobs)))
    return path


def statuses(results):
    return [result.status for result in results]


def test_jobs_make_what_the_api_makes_and_share_their_analyses(folder, analysed):
    results = collage.batch(write_jobs(folder, 5), cache=False)
    assert statuses(results) == ["made"] * 5 and len(analysed) == 4
    expected = collage.make(folder, (300, 200), seed=3)
    assert np.array_equal(Image.open(results[3].output), expected.image)
    assert results[3].damage == pytest.approx(np.mean([cell.damage.total for cell in expected.cells]))


def test_a_photo_is_decoded_once_and_freed_after_its_last_job(folder, monkeypatch):
    first, second, third, fourth = sorted(folder.iterdir())
    decoded, held, decode = [], [], Photo._decode
    monkeypatch.setattr(
        Photo, "_decode", lambda photo, reduction: decoded.append(photo.path) or decode(photo, reduction)
    )
    monkeypatch.setattr(work, "forget_photos", lambda: held.extend(work.SharedPhoto.decoded_copies._held))
    monkeypatch.setattr(work.SharedPhoto, "decoded_copies", PixelCache(10**9))
    albums = [first, second], [third, fourth], [first, third]
    jobs = [{"photos": own, "output": folder.parent / f"{n}.jpg", "size": "1500x900"} for n, own in enumerate(albums)]
    assert statuses(collage.batch(jobs, workers=1, cache=False)) == ["made"] * 3
    assert sorted(decoded) == [first, second, third, fourth] and not held


def test_a_bad_line_or_job_fails_alone(folder):
    bad = [
        "{oops",
        "[]",
        '{"photos": ["gone"], "output": "a.jpg"}',
        '{"photos": "photos", "output": "b.jpg", "gap": -1}',
    ]
    bad += ['{"photos": "photos"}', '{"photos": "photos/1.jpg", "output": "photos/1.jpg"}']
    path, photo = write_jobs(folder, 1), (folder / "1.jpg").read_bytes()
    path.write_text("\n".join([*bad, "", path.read_text()]))
    result = run("batch", path, "--json")
    lines = sorted(map(json.loads, result.stdout.splitlines()), key=lambda line: line["line"])
    assert result.exit_code == 1 and (lines[-1]["line"], lines[-1]["status"]) == (8, "made")
    for line, cause in zip(lines, ["JSON", "JSON", "gone", "gap", "no output", "overwrite"], strict=False):
        assert line["status"] == "failed" and cause in line["error"]
    assert (folder / "1.jpg").read_bytes() == photo


def test_two_jobs_with_one_output_are_refused_up_front(folder, analysed):
    jobs = [{"photos": folder, "output": path} for path in (folder.parent / "a.jpg", folder / ".." / "A.jpg")]
    with pytest.raises(collage.CollageError, match="lines 1 and 2 both write"):
        collage.batch(jobs)
    assert not analysed


def test_a_second_run_does_only_what_is_missing_or_changed(folder):
    path = write_jobs(folder, 4)
    collage.batch(path)
    (folder.parent / "out" / "0.png").unlink()
    path.write_text(path.read_text().replace('"seed": 2', '"seed": 9'))
    assert statuses(collage.batch(path)) == ["made", "unchanged", "made", "unchanged"]
    Image.open(folder / "1.jpg").rotate(180).save(folder / "1.jpg")
    assert statuses(collage.batch(path)) == ["made"] * 4


@pytest.mark.parametrize(
    "text",
    [
        "photos,output,size\nphotos/0.jpg|photos/1.jpg,a.png,300x200\n",
        '\ufeff\r\nPhotos;OUTPUT;Size;\r\n;;;\r\n"photos\\0.jpg; photos\\1.jpg";a.png;300 X 200;\r\n',
        "sep=\t\noutput\tPhoto 1\tPhoto 2\tPhoto 3\tsize\tgap\na.png\tphotos/0.jpg\tphotos/1.jpg\t\t300×200\n",
    ],
)
def test_a_csv_reads_the_same_however_it_is_saved(folder, text):
    (folder.parent / "jobs.CSV").write_bytes(text.encode())
    [result] = collage.batch(folder.parent / "jobs.CSV")
    assert np.array_equal(Image.open(result.output), collage.make(folder / "[01].jpg", (300, 200)).image)


def test_each_folder_becomes_a_collage(folder):
    for name, photos in ("May", "01"), ("June v1.2", "23"):
        (folder / name).mkdir()
        for photo in photos:
            (folder / f"{photo}.jpg").rename(folder / name / f"{photo}.jpg")
    for summary in "2 made, 0 unchanged", "0 made, 2 unchanged":
        assert summary in run("batch", folder, "--each-folder", "--size", "300x200").stderr
    assert {path.name: Image.open(path).size for path in folder.glob("*.jpg")} == dict.fromkeys(
        ["May.jpg", "June v1.2.jpg"], (300, 200)
    )


def test_a_killed_batch_leaves_whole_files_and_resumes(folder):
    path = write_jobs(folder, 30, size="900x600")
    with subprocess.Popen([sys.executable, "-m", "collage", "batch", path], stdout=subprocess.PIPE) as process:
        for _ in range(3):
            process.stdout.readline()
        process.kill()
    assert all(np.asarray(Image.open(file)).shape == (600, 900, 3) for file in folder.parent.glob("out/*.png"))
    after = statuses(collage.batch(path))
    assert 3 <= after.count("unchanged") == 30 - after.count("made") < 30
    assert len(list(folder.parent.glob("out/*.png"))) == 30


def test_a_dask_cluster_survives_a_worker_that_is_killed_mid_job(folder):
    from distributed import Client, LocalCluster

    settings = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **settings) as cluster, Client(cluster) as client:
        workers, done = client.run(os.getpid), []

        def kill_a_busy_worker(result):
            done.append(result)
            if len(done) == 2:
                busy = eventually(lambda: [at for at, tasks in client.processing().items() if tasks])
                psutil.Process(workers[busy[0]]).kill()

        path = write_jobs(folder, 12, size="900x600")
        results = collage.batch(path, scheduler=cluster.scheduler_address, on_result=kill_a_busy_worker)
        assert set(workers) - set(client.nthreads())
    assert statuses(results) == ["made"] * 12
    assert np.array_equal(Image.open(results[11].output), collage.make(folder, (900, 600), seed=11).image)
