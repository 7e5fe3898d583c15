"""The model-free distances between a study's groups, with their tests."""

import numpy as np

from nosograph.embedding.sample import Sample
from nosograph.execution.job import Job
from nosograph.stats.group_distances import GroupDistances
from nosograph.stats.ordering import weigh_evidence
from nosograph.tables import read_table, write_table


def run(job: Job) -> None:
    participants = read_table(job.input("participants"), text=(job.settings["sample"]["by"],))
    sample = Sample.of(participants, np.load(job.input("edges"), mmap_mode="r"), **job.settings["sample"])
    # ComBat sees no group, so one fit on everybody serves every permutation.
    edges, _ = sample.harmonized(sample.members)
    model = GroupDistances(edges, sample.group, sample.participants["site"].to_numpy(), sample.families)
    evidence = weigh_evidence(model, job.settings["permutations"], job.settings["seed"])
    write_table(evidence.distances.assign(omnibus_p_value=evidence.omnibus_p_value), job.output("distances"))
    write_table(evidence.differences, job.output("differences"))
