# dHOFC: edge clusters for each training set of a study, and each subject's networks under them.

from nosograph.connectivity import sizes

DYNAMIC = STUDY_WORK + "/dhofc/w{window}-s{step}-{depth}/repeat{repeat}"


wildcard_constraints:
    window=r"\d+",
    step=r"\d+",
    depth="outer|nested",
    repeat=r"\d+",
    clusters=r"\d+",


def fold_count(wildcards):
    folds, survey = study_of(wildcards).folds, survey_of(wildcards)
    return {"loo": survey.subjects, "site": len(survey.levels.get("site", ()))}.get(folds, folds)


def tree_count(wildcards):
    folds = fold_count(wildcards)
    return 1 + folds + (folds * (folds - 1) // 2 if wildcards.depth == "nested" else 0)


def dynamic_inputs(wildcards, pipeline, repeats):
    """The trees and networks that a dHOFC pipeline reads, named as `StoredDynamics` looks them up."""
    inputs, shards = {}, plan.shards(cohort_of(wildcards))
    depth = "nested" if len(pipeline.grid) > 1 else "outer"
    for window, clusters in pipeline.grid:
        for repeat in range(repeats):
            folder = DYNAMIC.format(
                study=wildcards.study, window=window, step=pipeline.step, depth=depth, repeat=repeat
            )
            inputs[f"trees_{window}_{repeat}"] = f"{folder}/trees.npz"
            inputs[f"dhofc_{window}_{repeat}_{clusters}"] = [f"{folder}/c{clusters}/{shard}.npz" for shard in shards]
    return inputs


def clustering_seconds(wildcards, trees):
    survey = survey_of(wildcards)
    return sizes.clustering_core_seconds(survey.regions, survey.subjects * survey.volumes, trees)


rule cluster_edges:
    input:
        scans=in_cohort(f"{COHORT_WORK}/scans"),
        sample=f"{STUDY_WORK}/sample.npz",
    output:
        trees=f"{DYNAMIC}/trees.npz",
    log:
        "results/logs/cluster_edges/{study}-w{window}-s{step}-{depth}-{repeat}.log",
    threads: 8
    resources:
        mem_mb=megabytes(lambda w: 2**20 * sizes.clustering_memory_mb(survey_of(w).regions, fold_count(w), 8)),
        disk_mb=lambda w: sizes.clustering_disk_mb(survey_of(w).regions, fold_count(w)) + 100,
        runtime=minutes(lambda w: clustering_seconds(w, tree_count(w))),
    params:
        job=describe_job,
        code=code_fingerprint("cluster_edges"),
        settings=lambda w: as_json(),
    shell:
        step_command("cluster_edges")


rule compute_dhofc:
    input:
        scans=in_cohort(f"{COHORT_WORK}/scans"),
        sample=f"{STUDY_WORK}/sample.npz",
        participants=in_cohort(f"{COHORT}/participants.tsv"),
        trees=f"{DYNAMIC}/trees.npz",
    output:
        networks=f"{DYNAMIC}/c{{clusters}}/{{shard}}.npz",
    log:
        "results/logs/compute_dhofc/{study}-w{window}-s{step}-{depth}-{repeat}-c{clusters}-{shard}.log",
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: 8 * plan.config.subjects_per_job * tree_count(w) * int(w.clusters) ** 2),
        runtime=minutes(
            lambda w: 1e-9
            * plan.config.subjects_per_job
            * survey_of(w).volumes
            * survey_of(w).regions ** 2
            * tree_count(w)
        ),
    params:
        job=describe_job,
        code=code_fingerprint("compute_dhofc"),
        settings=lambda w: as_json(subjects_per_job=plan.config.subjects_per_job),
    shell:
        step_command("compute_dhofc")
