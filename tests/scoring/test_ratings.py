import itertools

import numpy as np
import pytest
import typer
from scipy.stats import friedmanchisquare, mannwhitneyu

import collage
from scoring.training.__main__ import train
from scoring.training.ratings import RatingsError, kendalls_w, read_ratings, ridit
from scoring.vocabulary import HALF

CLEAN = """rater,photo,carrier,grade,attributes
a,0.jpg,crop,good,people text
a,0.jpg,aad,poor,
b,0.jpg,crop,acceptable,people
b,0.jpg,aad,poor,
b,1.jpg,multiop,good,none
"""


def read(folder, text):
    (folder / "ratings.csv").write_bytes(text.encode())
    return read_ratings(folder / "ratings.csv")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(",", ";").replace("people text", '"People; text"'),
        CLEAN.replace(",", "\t").replace("good", "Good").replace("rater", "Rater"),
        CLEAN.replace("\nb,0", "\n\n,,,,\nB, ./0") + "\n\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(folder, text):
    ratings = read(folder, text)
    assert ratings.photos == [folder / "0.jpg", folder / "1.jpg"]
    assert np.array_equal(ratings.mean_grades, [[0.75, 0, np.nan, np.nan], [np.nan, np.nan, 1, np.nan]], equal_nan=True)
    assert ratings.attributes[0, [0, 1, 10]].tolist() == [1, -1, 0] and (ratings.attributes[1] == -1).all()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("acceptable", "fine", "line 4: 'fine' is not one of"),
        ("multiop", "seam", "line 6: 'seam'"),
        ("1.jpg", "9.jpg", "line 6: there is no photo"),
        ("b,0.jpg,crop", "a,0.jpg,crop", "line 4: .* another grade"),
        ("grade,", "mark,", "columns once: grade"),
        ("a,0.jpg,aad", ",0.jpg,aad", "line 3: the rater is missing"),
        (CLEAN, "", "is empty"),
    ],
)
def test_a_bad_file_names_the_line(folder, old, new, message):
    with pytest.raises(RatingsError, match=message):
        read(folder, CLEAN.replace(old, new))


@pytest.mark.parametrize("seed", range(5))
def test_the_statistics_match_scipys_equivalents(seed):
    rng = np.random.default_rng(seed)
    grades, scores, group = rng.integers(0, 3, (6, 4)), rng.integers(0, 5, 40), rng.random(40) < 0.4
    assert kendalls_w(grades) == pytest.approx(friedmanchisquare(*grades.T).statistic / (6 * 3))
    assert ridit(scores, group)[0] == pytest.approx(mannwhitneyu(scores[group], scores).statistic / (group.sum() * 40))


def test_retraining_on_ratings_changes_the_scores(folder, tmp_path, monkeypatch, capsys):
    photos, heads = sorted(folder.iterdir()), tmp_path / "mine"
    before = [photo.analysis.retargetability for photo in collage.score(photos).photos]
    disliked = int(np.argmax(before))
    rows = ["rater,photo,carrier,grade,attributes"]
    for rater, index, carrier in itertools.product("ab", range(4), ["crop", "aad", "multiop", "shiftmap"]):
        rows.append(
            f"{rater},{index}.jpg,{carrier},{'good' if index != disliked and carrier == 'aad' else 'poor'},lines"
        )
    (folder / "ratings.csv").write_text("\n".join(rows))

    train(heads, ratings=folder / "ratings.csv")

    assert (
        "Kendall's W: mean 1.000 over 3 photos" in (said := capsys.readouterr().out) and "Ridit of lines: 0.500" in said
    )
    monkeypatch.setenv("COLLAGE_MODEL_DIR", str(heads))
    after = [photo.analysis for photo in collage.score(photos).photos]
    assert after.pop(disliked).retargetability < 0.4
    assert all(each.predicted_damage[0, HALF].min() < 0.3 and each.suggested_carriers[0] == "aad" for each in after)
    with pytest.raises(typer.BadParameter, match="is a folder"):
        train(folder / "ratings.csv", ratings=folder / "ratings.csv")
