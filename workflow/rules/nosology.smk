# Nosology studies: how three or more groups lie relative to each other.

NOSOLOGY_STUDIES = plan.config.studies_of_kind("nosology")


def sample_settings(wildcards):
    harmonize = plan.config.cohorts[cohort_of(wildcards)].harmonize
    return study_of(wildcards).model_dump(include={"groups", "by", "sites"}) | {"harmonize": harmonize}


def sample_size(wildcards):
    """Subjects times edges."""
    return survey_of(wildcards).subjects * edges_of(wildcards)


def folds_of_job(wildcards):
    return study_of(wildcards).fold_shards(wildcards.family)[int(wildcards.shard)]


rule split_nosology:
    input:
        participants=in_cohort(f"{COHORT}/participants.tsv"),
        edges=in_cohort(f"{COHORT_WORK}/pearson.npy"),
    output:
        folds=f"{STUDY_WORK}/nosology/folds.tsv",
        edges=f"{STUDY_WORK}/nosology/harmonized.npy",
    log:
        "results/logs/split_nosology/{study}.log",
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: (70 + 4 * study_of(w).folds) * sample_size(w)),
        runtime=minutes(lambda w: 5e-7 * study_of(w).folds * sample_size(w)),
    params:
        job=describe_job,
        code=code_fingerprint("split_nosology"),
        settings=lambda w: as_json(sample=sample_settings(w), folds=study_of(w).folds, seed=study_of(w).seed),
    shell:
        step_command("split_nosology")


rule measure_distances:
    input:
        participants=in_cohort(f"{COHORT}/participants.tsv"),
        edges=in_cohort(f"{COHORT_WORK}/pearson.npy"),
    output:
        distances=f"{STUDY_WORK}/nosology/distances.tsv",
        differences=f"{STUDY_WORK}/nosology/differences.tsv",
    log:
        "results/logs/measure_distances/{study}.log",
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: 70 * sample_size(w) + 64 * survey_of(w).subjects ** 2),
        runtime=minutes(
            lambda w: 1e-10
            * survey_of(w).subjects ** 2
            * (edges_of(w) + len(study_of(w).groups) ** 3 * (study_of(w).permutations + 2000))
        ),
    params:
        job=describe_job,
        code=code_fingerprint("measure_distances"),
        settings=lambda w: as_json(
            sample=sample_settings(w), permutations=study_of(w).permutations, seed=study_of(w).seed
        ),
    shell:
        step_command("measure_distances")


rule embed_subjects:
    input:
        folds=rules.split_nosology.output.folds,
        edges=rules.split_nosology.output.edges,
    output:
        maps=f"{STUDY_WORK}/nosology/{{family}}-{{shard}}.npz",
        losses=f"{STUDY_WORK}/nosology/{{family}}-{{shard}}.losses.tsv",
    log:
        "results/logs/embed_subjects/{study}-{family}-{shard}.log",
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: (50 + 4 * len(folds_of_job(w))) * sample_size(w) + 4e4 * edges_of(w), base=1300),
        runtime=minutes(lambda w: 120 + len(folds_of_job(w)) * fitting_seconds(w, survey_of(w).subjects)),
        gpu=gpus,
    params:
        job=describe_job,
        code=code_fingerprint("embed_subjects"),
        settings=lambda w: as_json(**family_settings(w), groups=study_of(w).groups, folds=folds_of_job(w)),
    shell:
        step_command("embed_subjects")


def embedded_folds(wildcards):
    study = study_of(wildcards)
    return {
        name: [
            pattern.format(study=wildcards.study, family=family, shard=shard)
            for family in by_family(study.models)
            for shard in range(len(study.fold_shards(family)))
        ]
        for name, pattern in rules.embed_subjects.output.items()
    }


rule summarize_nosology:
    input:
        unpack(embedded_folds),
        participants=in_cohort(f"{COHORT}/participants.tsv"),
        regions=in_cohort(f"{COHORT}/regions.tsv"),
        folds=rules.split_nosology.output.folds,
        distances=rules.measure_distances.output.distances,
        differences=rules.measure_distances.output.differences,
    output:
        embedding=f"{STUDY}/embedding.tsv",
        all_subjects=f"{STUDY}/embedding_trained_on_all.tsv",
        distances=f"{STUDY}/distances.tsv",
        ordering=f"{STUDY}/ordering.tsv",
        fold_distances=f"{STUDY}/fold_distances.tsv",
        t_tests=f"{STUDY}/fold_t_tests.tsv",
        scores=f"{STUDY}/score_correlations.tsv",
        relevance=f"{STUDY}/relevance.tsv",
        losses=f"{STUDY}/fold_losses.tsv",
    log:
        "results/logs/summarize_nosology/{study}.log",
    wildcard_constraints:
        study=any_study_of_kind("nosology"),
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: 1e5 * survey_of(w).subjects + 200 * study_of(w).folds * edges_of(w)),
        runtime=minutes(lambda w: 10 + 0.01 * survey_of(w).subjects),
    params:
        job=describe_job,
        code=code_fingerprint("summarize_nosology"),
        settings=lambda w: as_json(**study_of(w).model_dump(include={"groups", "models", "scores", "seed"})),
    shell:
        step_command("summarize_nosology")


rule judge_nosology_claims:
    input:
        folds=rules.split_nosology.output.folds,
        ordering=rules.summarize_nosology.output.ordering,
        scores=rules.summarize_nosology.output.scores,
        relevance=rules.summarize_nosology.output.relevance,
    output:
        claims=f"{STUDY}/claims.tsv",
    log:
        "results/logs/judge_nosology_claims/{study}.log",
    wildcard_constraints:
        study=any_study_of_kind("nosology"),
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: 500 * edges_of(w)),
        runtime=minutes(lambda w: 5),
    params:
        job=describe_job,
        code=code_fingerprint("judge_nosology_claims"),
        settings=lambda w: as_json(claims=study_of(w).claims, simulated=survey_of(w).simulated),
    shell:
        step_command("judge_nosology_claims")


rule report_nosology:
    input:
        **rules.summarize_nosology.output,
        folds=rules.split_nosology.output.folds,
        claims=lambda w: rules.judge_nosology_claims.output if study_of(w).claims else [],
    output:
        section=f"{STUDY_WORK}/section.json",
        paper2_figure3=figure("paper2_figure3"),
        paper2_figure7=figure("paper2_figure7"),
        paper2_figure8=figure("paper2_figure8"),
        relevance=figure("relevance"),
        losses=figure("losses"),
    log:
        "results/logs/report_nosology/{study}.log",
    wildcard_constraints:
        study=any_study_of_kind("nosology"),
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: 1e4 * survey_of(w).subjects + 500 * edges_of(w)),
        runtime=minutes(lambda w: 20 + 0.01 * survey_of(w).subjects),
    params:
        job=describe_job,
        code=code_fingerprint("report_nosology"),
        settings=lambda w: as_json(study=study_of(w), simulated=survey_of(w).simulated),
    shell:
        step_command("report_nosology")


rule paper2_figure3:
    input:
        paper_figure(3, NOSOLOGY_STUDIES),


rule paper2_figure7:
    input:
        paper_figure(7, NOSOLOGY_STUDIES),


rule paper2_figure8:
    input:
        paper_figure(8, NOSOLOGY_STUDIES),


rule paper2_figures:
    input:
        expand(figure("paper2_figure{number}"), study=NOSOLOGY_STUDIES, number=[3, 7, 8]),
        [expand(figure(f"paper2_figure{number}"), study=simulations_with(number)) for number in (2, 4, 5, 6)],
