"""A simulated B-SNIP tree. `python -m tests.trees.bsnip FOLDER` writes one of the real size."""

import sys
from pathlib import Path

import numpy as np

from nosograph.cohorts.simulate import simulate_cohort

# The real release's scan lengths, and how many training subjects have each.
LENGTHS = {100: 6, 134: 59, 204: 137, 208: 1, 210: 3, 230: 233, 234: 32}


def write_bsnip(root, sz=288, bp=183, test=315, regions=105, lengths=LENGTHS, seed=0, **effects):
    """Write the tree, and return the true diagnosis of each `test` folder. `effects` are keys of `simulate`."""
    rng = np.random.default_rng(seed)
    labelled = {"SZ": sz, "BP": bp}
    groups = {"SZ": sz + test // 2, "BP": bp + test - test // 2}
    longest = max(lengths)
    cohort = simulate_cohort(groups=groups, sites=1, regions=regions, volumes=(longest, longest), seed=seed, **effects)
    volumes = np.resize(rng.permutation(np.repeat(list(lengths), list(lengths.values()))), sz + bp)
    trained, hidden = 0, {}
    for row in rng.permutation(len(cohort.series)):
        diagnosis = cohort.participants["diagnosis"][row]
        if labelled[diagnosis]:
            labelled[diagnosis] -= 1
            trained += 1
            folder, length = Path(root, "train", diagnosis, f"sub{trained:03d}"), volumes[trained - 1]
        else:
            folder, length = Path(root, "test", f"sub{len(hidden) + 1:03d}"), rng.choice(volumes)
            hidden[folder.name] = diagnosis
        folder.mkdir(parents=True)
        np.save(folder / "icn_tc.npy", cohort.series[row][:length])
        # As in the release, this is not the correlation of the time courses.
        np.save(folder / "fnc.npy", rng.uniform(-1, 1, (regions * (regions - 1) // 2, 1)).astype(np.float32))
    return hidden


if __name__ == "__main__":
    write_bsnip(sys.argv[1])
