# A classification study's figures, paper 1's table and claims, and the study's section of the report.


def reported_tables(wildcards):
    names = [*SUMMARIES, "baselines", "site_prediction", "table1", *["claims"] * study_of(wildcards).claims]
    return [in_cohort(f"{COHORT}/regions.tsv")(wildcards), *expand(STUDY + "/{name}.tsv", name=names, **wildcards)]


def other_results(wildcards):
    models = expand(STUDY + "/models/{pipeline}", pipeline=pipelines_of(wildcards), **wildcards)
    return models + expand(f"{STUDY}/submission.csv", **wildcards) * study_of(wildcards).submission


rule write_table1:
    input:
        metrics=f"{STUDY}/metrics.tsv",
    output:
        table=f"{STUDY}/table1.tsv",
        latex=f"{STUDY}/table1.tex",
    log:
        "results/logs/write_table1/{study}.log",
    wildcard_constraints:
        study=CLASSIFICATION_STUDY,
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: 1e4 * len(pipelines_of(w))),
        runtime=minutes(lambda w: 0.01 * len(pipelines_of(w))),
    params:
        job=describe_job,
        code=code_fingerprint("write_table1"),
        settings=lambda w: as_json(cohort=cohort_of(w), groups=study_of(w).groups, simulated=survey_of(w).simulated),
    shell:
        step_command("write_table1")


rule judge_paper1:
    input:
        sample=f"{STUDY_WORK}/sample.npz",
        participants=in_cohort(f"{COHORT}/participants.tsv"),
        metrics=f"{STUDY}/metrics.tsv",
        comparisons=f"{STUDY}/comparisons.tsv",
    output:
        claims=f"{STUDY}/claims.tsv",
    log:
        "results/logs/judge_paper1/{study}.log",
    wildcard_constraints:
        study=CLASSIFICATION_STUDY,
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: 1e3 * survey_of(w).subjects),
        runtime=minutes(lambda w: 0.01 * len(pipelines_of(w))),
    params:
        job=describe_job,
        code=code_fingerprint("judge_paper1"),
        settings=lambda w: as_json(simulated=survey_of(w).simulated),
    shell:
        step_command("judge_paper1")


rule draw_networks:
    input:
        participants=in_cohort(f"{COHORT}/participants.tsv"),
        regions=in_cohort(f"{COHORT}/regions.tsv"),
        networks=network_shards,
    output:
        figure=figure("paper1_figure3"),
    log:
        "results/logs/draw_networks/{study}.log",
    wildcard_constraints:
        study=CLASSIFICATION_STUDY,
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: 16 * network_values(w)),
        runtime=minutes(lambda w: 10 + 2e-7 * network_values(w)),
    params:
        job=describe_job,
        code=code_fingerprint("draw_networks"),
        settings=lambda w: as_json(groups=study_of(w).groups, simulated=survey_of(w).simulated),
    shell:
        step_command("draw_networks")


rule report_classification:
    input:
        sample=f"{STUDY_WORK}/sample.npz",
        participants=in_cohort(f"{COHORT}/participants.tsv"),
        tables=reported_tables,
        networks=figure("paper1_figure3"),
        others=other_results,
    output:
        **{name: figure(name) for name in ("auc", "roc", "evidence", "drivers")},
        section=f"{STUDY_WORK}/section.json",
    log:
        "results/logs/report_classification/{study}.log",
    wildcard_constraints:
        study=CLASSIFICATION_STUDY,
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: 1e3 * len(pipelines_of(w)) * study_of(w).repeats * survey_of(w).subjects),
        runtime=minutes(lambda w: 10 + len(pipelines_of(w))),
    params:
        job=describe_job,
        code=code_fingerprint("report_classification"),
        settings=lambda w: as_json(
            **study_of(w).model_dump(include={"cohort", "groups"}),
            **survey_of(w).model_dump(include={"simulated", "has_series"}),
            definitions=pipelines_of(w),
            headline=headline_of(w),
            harmonize=harmonization_of(w),
        ),
    shell:
        step_command("report_classification")


rule paper1_table1:
    input:
        expand(rules.write_table1.output, study=CLASSIFICATION_STUDIES),


rule paper1_figure3:
    input:
        expand(rules.draw_networks.output, study=CLASSIFICATION_STUDIES),
