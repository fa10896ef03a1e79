"""Folders, dates, colours and job files as people really have them."""

import json
import logging
import struct
import zlib
from datetime import UTC, datetime

import numpy as np
import pytest
import tifffile
from PIL import Image

import collage
from collage.photos import dates
from collage.photos.photo import Photo
from collage.photos.sources import expand
from tests.pictures import clouds, encoded, mean_difference

PICTURE = clouds(96, 64)


def shown(data):
    return Photo(data, "a").working_copy().rgb.astype(int)


def test_bins_and_sidecars_are_passed_over_and_links_followed_once(tmp_path):
    names = ["in/a.jpg", "in/a.jpg.JSON", "in/a.AAE", "in/#recycle/b.jpg", "in/$RECYCLE.BIN/c.jpg", "in/sub/d.jpg"]
    for name in [*names, "elsewhere/e.jpg", "beside.jpg"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    links = {
        "in/linked": "elsewhere",
        "in/twice": "elsewhere",
        "in/up": ".",
        "in/alias": "in/sub",
        "elsewhere/back": "in",
    }
    for link, target in links.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    assert [str(path.relative_to(tmp_path)) for path in expand("in", tmp_path)] == [
        "in/a.jpg",
        "in/linked/e.jpg",
        "in/sub/d.jpg",
    ]
    assert {path.name for path in expand("in/[#$s]*/*.jpg", tmp_path)} == {"d.jpg"}


def with_exif(**tags):
    exif = Image.Exif()
    exif.get_ifd(0x8769).update({getattr(dates._Tag, name): value for name, value in tags.items()})
    return encoded(PICTURE, "JPEG", exif=exif)


def test_time_order_heeds_zones_and_fractions_of_a_second():
    photos = [
        with_exif(DateTimeOriginal="2024:07:01 15:00:00", OffsetTimeOriginal="-04:00", SubsecTimeOriginal="5"),
        with_exif(DateTimeOriginal="2024:07:01 15:00:00", OffsetTimeOriginal="-04:00", SubsecTimeOriginal="25"),
        with_exif(DateTimeOriginal="0000:00:00 00:00:00", DateTimeDigitized="2024-07-01 15:30:00"),  # no zone
        with_exif(DateTimeOriginal="2024:07:01 20:00:00", OffsetTimeOriginal="+02:00"),
        with_exif(),
    ]
    cells = collage.make(photos, (900, 100), order="time", layout="rows").cells
    assert [cell.photo for cell in sorted(cells, key=lambda cell: cell.number)] == [3, 1, 0, 2, 4]


@pytest.mark.parametrize(
    ("name", "sidecar"),
    [
        ("a.jpg", "a.jpg.json"),
        ("a-edited.jpg", "a.jpg.supplemental-metadata.json"),
        ("a(1).jpg", "a.jpg(1).json"),
        ("IMG_20010203_a_rather_long_name.jpg", "IMG_20010203_a_rather_long_name.jpg.supplement.json"),
    ],
)
def test_a_takeout_sidecar_gives_a_date_that_a_project_keeps(tmp_path, name, sidecar):
    (tmp_path / name).write_bytes(with_exif())
    (tmp_path / sidecar).write_text(json.dumps({"photoTakenTime": {"timestamp": "1600000000"}}))
    project = collage.arrange(tmp_path, size=(90, 60))
    for each in project, collage.open_project(project.bundle()):
        assert each.photos[0].original.taken == datetime(2020, 9, 13, 12, 26, 40, tzinfo=UTC) and not each.skipped


@pytest.mark.parametrize(
    ("name", "taken"),
    [
        ("Screenshot 2024-01-02 at 15.30.07.png", "2024-01-02 15:30:07"),
        ("20240102_153007.jpg", "2024-01-02 15:30:07"),
        ("2024-01-02/scan.jpg", None),
        ("IMG_20241302.jpg", None),
        ("1520240102999.jpg", None),
        ("9fe3ab20240102c4.jpg", None),
    ],
)
def test_a_date_in_a_name(name, taken):
    assert dates.from_name(name) == (taken and datetime.fromisoformat(taken))


P3 = struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)


@pytest.mark.parametrize(
    ("colour", "chunk", "data", "expected"),
    [
        ((128, 128, 128), b"gAMA", struct.pack(">I", 100_000), (188, 188, 188)),
        ((128, 128, 128), b"gAMA", struct.pack(">I", 45_455), (128, 128, 128)),
        ((234, 51, 35), b"cHRM", P3, (255, 0, 0)),  # sRGB's red, as CSS Color 4 gives it in Display P3
        ((234, 51, 35), b"cHRM", bytes(32), (234, 51, 35)),
        ((234, 51, 35), b"cICP", bytes([12, 13, 0, 1]), (255, 0, 0)),
        ((97, 97, 97), b"cICP", bytes([9, 16, 0, 1]), (100, 100, 100)),  # BT.2408's grey card: 26 nits of 203
        ((97, 97, 97), b"cICP", bytes([9, 18, 0, 1]), (100, 100, 100)),
        ((148, 148, 148), b"cICP", bytes([9, 16, 0, 1]), (238, 238, 238)),
    ],
)
def test_a_pngs_colour_chunks(colour, chunk, data, expected):
    plain = encoded(Image.new("RGB", (8, 8), colour))
    added = len(data).to_bytes(4) + chunk + data + zlib.crc32(chunk + data).to_bytes(4)
    assert shown(plain[:33] + added + plain[33:])[4, 4] == pytest.approx(expected, abs=4)


def test_an_avifs_named_primaries():
    avif = encoded(Image.new("RGB", (64, 64), (234, 51, 35)), "AVIF", quality=100, subsampling="4:4:4")
    at = avif.index(b"nclx") + 4
    assert shown(avif[:at] + struct.pack(">HH", 12, 13) + avif[at + 4 :])[9, 9] == pytest.approx((255, 0, 0), abs=12)


@pytest.mark.parametrize(
    ("inks", "expected"),
    [((0, 0, 0, 0), (255, 255, 255)), ((255, 0, 0, 0), (0, 174, 239)), ((0, 0, 0, 128), (147, 149, 152))],
)
def test_untagged_cmyk_looks_like_ink(inks, expected):
    assert shown(encoded(Image.new("CMYK", (8, 8), inks), "TIFF"))[4, 4] == pytest.approx(expected, abs=10)


@pytest.mark.parametrize("settings", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_trailer_in_the_end_markers_place_but_no_missing_data(settings):
    whole, trailer = encoded(PICTURE, "JPEG", **settings), b"Shot_Info" + bytes(range(256)) + b"\xff\x19TAIL"
    assert mean_difference(shown(whole[:-2] + trailer), shown(whole)) == 0
    with pytest.raises(collage.CollageError):
        shown(whole[: len(whole) * 3 // 4])


def test_a_tiff_that_names_a_camera_is_raw_only_behind_a_preview(tmp_path):
    for name, kind in ("edited.tif", 0), ("raw.tif", 1):
        with tifffile.TiffWriter(tmp_path / name) as tiff:
            tiff.write(PICTURE, subifds=1, subfiletype=kind, extratags=[(271, "s", 0, "Camera", True)])
            tiff.write(PICTURE, subfiletype=1 - kind)
    (tmp_path / "x.jxl").write_bytes(b"\xff\x0a" + bytes(20))
    raw, jxl = collage.score(tmp_path).skipped
    assert raw.name.endswith("raw.tif") and "RAW" in raw.reason and "JPEG XL" in jxl.reason


TABLE = "photos,output,size,gap,title\r\na.png,out.png,300x200,4,Café\r\n"
JOB = {"photos": ["a.png"], "output": "out.png", "size": "300x200", "gap": 4.0, "title": "Café"}
JOB_FILES = {
    "windows.csv": TABLE.encode("cp1252"),
    "unicode.txt": TABLE.replace(",", "\t").encode("utf-16"),
    "titled.csv": ("Photos, by class, of 2026\r\n" + TABLE.replace(",", ";")).encode(),
    "pandas.csv": TABLE.replace(",4,", ",4.0,").encode(),
    "scientific.csv": TABLE.replace(",4,", ",4.00E+00,").encode(),
    "notes.csv": TABLE.replace("title", "title,Notes,Remarks").replace("Café", "Café,paid,none").encode(),
    "array.json": json.dumps([JOB], indent=1).encode("utf-16"),
}


@pytest.mark.parametrize("name", JOB_FILES)
def test_a_job_file_as_it_was_saved_makes_the_clean_ones_collage(tmp_path, name, caplog):
    (tmp_path / "a.png").write_bytes(encoded(PICTURE))
    (tmp_path / name).write_bytes(JOB_FILES[name])
    with caplog.at_level(logging.WARNING):
        [result] = collage.batch(tmp_path / name)
    expected = collage.make([PICTURE], (300, 200), gap=4, title="Café").image
    assert result.status == "made" and np.array_equal(Image.open(result.output), expected)
    assert caplog.text.count("'notes'") == (name == "notes.csv")


@pytest.mark.parametrize("column", ["titel", "Gaps", "colour", "backround"])
def test_a_mistyped_column_is_an_error(tmp_path, column):
    (tmp_path / "jobs.csv").write_text(f"photos,output,{column}\na.png,out.png,4\n")
    [result] = collage.batch(tmp_path / "jobs.csv")
    assert f"Unknown option {column.lower()}" in result.error
