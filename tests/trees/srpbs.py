"""A simulated SRPBS tree. `python -m tests.trees.srpbs FOLDER` writes one of the real size."""

import sys
from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import savemat

# Usable scans by site. The patients are as many as in the paper; MDD shares no HuShoWa site with ASD or SZ.
COUNTS = {
    "UTO": {"HC": 170, "ASD": 10, "MDD": 62, "SZ": 35},
    "Hiroshima1": {"HC": 45, "MDD": 57},
    "Hiroshima2": {"HC": 45, "MDD": 16},
    "Hiroshima3": {"HC": 45, "MDD": 33},
    "Hiroshima4": {"HC": 90, "MDD": 67},
    "Showa": {"HC": 101, "ASD": 115, "SZ": 19},
}
# Group means on two orthogonal directions of edges, in units of r. At 9,730 edges the squared distances are
# ASD-MDD 40, ASD-SZ 20 and MDD-SZ 8; with fewer edges they shrink in proportion.
POSITIONS = {"HC": (0, 0), "ASD": (-3.162, -1), "MDD": (3.162, -1), "SZ": (0.949, 0.761)}


def planted_distances(regions=140):
    """The true squared distance between each two groups' mean edges."""
    share = regions * (regions - 1) / 2 / 9730
    return {
        (a, b): share * float(np.sum(np.subtract(POSITIONS[a], POSITIONS[b]) ** 2))
        for a, b in combinations(POSITIONS, 2)
    }


def write_srpbs(root, regions=140, counts=COUNTS, nan_scans=32, site_effect=0.05, seed=0):
    """Write the tree, with `nan_scans` further Hiroshima scans that lack a region. Returns each group's true offset."""
    rng = np.random.default_rng(seed)
    first, second = np.triu_indices(regions, 1)
    edges = len(first)
    directions = np.linalg.qr(rng.choice([-1.0, 1.0], (edges, 2)))[0].T * np.sqrt(edges / 9730)
    offsets = {group: np.array(position) @ directions for group, position in POSITIONS.items()}
    mean, factors = rng.normal(0.15, 0.1, edges), rng.normal(0, 0.02, (5, edges))

    def scans(site, groups):
        shift, scale = rng.normal(0, site_effect, edges), rng.uniform(0.85, 1.15)
        table = pd.DataFrame({"diagnosis": np.repeat(list(groups), list(groups.values())), "site": site})
        size = len(table)
        noise = rng.normal(0, 0.1, (size, edges)) + rng.standard_normal((size, 5)) @ factors
        table["edges"] = list(
            (mean + shift + scale * noise + [offsets[group] for group in table["diagnosis"]]).clip(-1, 1)
        )
        table["age "], table[" sex"] = rng.integers(18, 70, size), rng.integers(1, 3, size)
        table["AQ_total"] = rng.normal(16 + 16 * (table["diagnosis"] == "ASD"), 5).round()
        table["BDI-II "] = rng.normal(8 + 20 * (table["diagnosis"] == "MDD"), 4).round()
        return table

    def save(array_path, table_path, variable, table, prefix, codes):
        table = table.assign(**codes).sample(frac=1, random_state=seed)
        table.insert(0, "participant_id", [f"{prefix}_{i:04d}" for i in range(len(table))])
        Path(root, array_path).parent.mkdir(parents=True, exist_ok=True)
        savemat(Path(root, array_path), {variable: np.array(list(table["edges"]))})
        table.drop(columns=["edges", "diagnosis", "site"]).to_csv(Path(root, table_path), sep="\t", index=False)

    uto = scans("UTO", counts["UTO"]).drop(columns=["AQ_total"])
    for code, group in {"00": "HC", "01": "ASD", "02": "MDD", "04": "SZ"}.items():
        stem = f"UTO/UTO_GEMR750W_30_BAL/UTO_GEMR750W_30_{code}_BAL"
        save(f"{stem}_COR.mat", f"{stem}_SUB.tsv", "X", uto[uto["diagnosis"] == group], f"UTO{code}", {})

    damaged = scans("Hiroshima1", {"HC": nan_scans // 2, "MDD": nan_scans - nan_scans // 2}) if nan_scans else None
    for number, values in enumerate(damaged["edges"] if nan_scans else ()):
        values[(first == number % 3) | (second == number % 3)] = np.nan
    hiroshima = pd.concat([*(scans(site, counts[site]) for site in counts if site.startswith("Hiroshima")), damaged])
    codes = {
        "Diagnosis(Healthy=1, Depression=2)": hiroshima["diagnosis"].map({"HC": 1, "MDD": 2}),
        "Scanner ": hiroshima["site"].str[-1],
    }
    table = hiroshima.drop(columns=["AQ_total"])
    save("HiroshimaU/DEP_BAL-UHIBP39_COR.mat", "HiroshimaU/SUBINFO_HiroshimaU.tsv", "X", table, "HU", codes)
    savemat(Path(root, "HiroshimaU/DEP_AAL-UHIBP39_COR.mat"), {"X": np.zeros((3, 6670))})  # another atlas

    showa = scans("Showa", counts["Showa"]).drop(columns=["BDI-II "])
    codes = {"Diagnosis": showa["diagnosis"].map({"HC": 0, "ASD": 1, "SZ": 2})}
    save("ShowaU/SWA_FC_Matrices_N235.mat", "ShowaU/SUBINFO_ShowaU_for_SWA_N235.tsv", "FCMat", showa, "SWA", codes)
    return offsets


if __name__ == "__main__":
    write_srpbs(sys.argv[1])
