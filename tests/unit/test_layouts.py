"""The public cohorts' layouts, as folders and as archives."""

import io
import shutil
import tarfile
import zipfile

import numpy as np
import pytest

from nosograph.errors import InputError
from tests.trees.bsnip import write_bsnip
from tests.trees.public import write_abide, write_cni
from tests.trees.srpbs import COUNTS, write_srpbs
from tests.unit.cohorts import correlation, read_cohort, small_cohort

COHORT = small_cohort(groups={"ASD": 6, "HC": 6})


@pytest.mark.parametrize(("layout", "write"), [("abide", write_abide), ("cni", write_cni)])
@pytest.mark.parametrize("root", [".", "a/b", "zip", "xztar"])
def test_roots_at_any_level_and_archives(tmp_path, layout, write, root):
    write(tmp_path / "tree/a/b", COHORT)
    path = shutil.make_archive(tmp_path / "x", root, tmp_path / "tree") if root.isalpha() else tmp_path / "tree" / root
    found = read_cohort(layout=layout, root=path, cache=tmp_path / "cache")
    assert list(found.participants["diagnosis"]) == list(COHORT.participants["diagnosis"])
    assert list(found.participants["sex"]) == list(COHORT.participants["sex"])
    np.testing.assert_allclose(found.matrices, [correlation(series) for series in COHORT.series], atol=1e-6)


def test_abide_columns_from_a_root_deep_in_the_tree(tmp_path):
    write_abide(tmp_path, COHORT)
    found = read_cohort(layout="abide", root=tmp_path / "Outputs/cpac/filt_noglobal/rois_ho")
    assert list(found.participants["subtype"].fillna("none")[:7:]) == [
        *("Autism", "Asperger", "PDD-NOS", "none", "Autism", "Asperger", "HC")
    ]
    assert found.participants["AQ"].isna().tolist() == [False, True] * 6
    assert list(found.participants["motion"]) == list(COHORT.participants["motion"])
    assert found.excluded == {"59999": "no file"}


def test_bsnip_keeps_unlabelled_subjects_under_their_own_ids(tmp_path):
    write_bsnip(tmp_path / "data", sz=3, bp=2, test=2)
    found = read_cohort(layout="bsnip", root=tmp_path)
    assert list(found.participants["participant_id"][-3:]) == ["sub005", "test-sub001", "test-sub002"]
    assert found.participants["diagnosis"].fillna("none").value_counts().to_dict() == {"SZ": 3, "BP": 2, "none": 2}
    domains = [region.domain for region in found.atlas.regions]
    assert {name: domains.count(name) for name in domains} == {
        "VI": 12,
        "CB": 13,
        "TP": 13,
        "SC": 23,
        "SM": 13,
        "HC": 31,
    }
    np.testing.assert_allclose(
        found.matrices[-1], correlation(np.load(tmp_path / "data/test/sub002/icn_tc.npy")), atol=1e-6
    )


def test_srpbs_drops_nan_scans_and_reads_each_site_by_its_own_codes(tmp_path):
    offsets = write_srpbs(tmp_path / "SRPBS_FC", regions=20)
    found = read_cohort(layout="srpbs", root=tmp_path)
    table = found.participants
    assert {site: rows["diagnosis"].value_counts().to_dict() for site, rows in table.groupby("site")} == COUNTS
    assert (len(found.excluded), len(found.atlas.names)) == (32, 20)
    edges, showa = found.matrices[:, *np.triu_indices(20, 1)], table["site"] == "Showa"
    difference = edges[showa & (table["diagnosis"] == "ASD")].mean(0) - edges[
        showa & (table["diagnosis"] == "HC")
    ].mean(0)
    assert np.corrcoef(difference, offsets["ASD"])[0, 1] > 0.8
    assert table.groupby("diagnosis")[["AQ", "BDI"]].mean().idxmax().tolist() == ["ASD", "MDD"]


@pytest.mark.parametrize(("layout", "address"), [("bsnip", "kaggle.com"), ("srpbs", "bicr-resource.atr.jp")])
def test_gated_cohorts_say_where_to_get_them(layout, address):
    with pytest.raises(InputError, match=address):
        read_cohort(layout=layout)


@pytest.mark.parametrize("kind", ["zip", "tar", "absolute", "link"])
def test_an_archive_cannot_write_outside_its_folder(tmp_path, kind):
    name = str(tmp_path / "escaped") if kind == "absolute" else "../../../escaped"
    if kind == "zip":
        with zipfile.ZipFile(tmp_path / "archive", "w") as archive:
            archive.writestr(name, "text")
    else:
        with tarfile.open(tmp_path / "archive", "w") as archive:
            member = tarfile.TarInfo("link" if kind == "link" else name)
            if kind == "link":
                member.type, member.linkname = tarfile.SYMTYPE, str(tmp_path)
            archive.addfile(member, io.BytesIO())
    with pytest.raises(InputError, match="outside its folder|holds the link"):
        read_cohort(layout="bsnip", root=tmp_path / "archive", cache=tmp_path / "cache")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["archive", "cache"]
