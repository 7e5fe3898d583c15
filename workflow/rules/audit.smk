# The audit: what dHOFC scores when its edges are clustered with a leak. No other rule reads its results.

from nosograph.config.pipelines import DYNAMIC_ROWS

AUDITED = {name: DYNAMIC_ROWS[name] for name in ("dhofc", "dhofc_dn")}


def auditable_studies(wildcards):
    studies = {name: plan.config.studies[name] for name in CLASSIFICATION_STUDIES}
    names = [name for name, study in studies.items() if study.folds != "loo" and plan.surveys[study.cohort].has_series]
    if not names:
        raise SystemExit("error: the audit needs a classification study on time series, without leave-one-out")
    return expand(rules.draw_audit.output, study=names)


rule audit_clustering:
    input:
        unpack(lambda w: dynamic_inputs(w, AUDITED["dhofc"], repeats=1)),
        scans=in_cohort(f"{COHORT_WORK}/scans"),
        sample=f"{STUDY_WORK}/sample.npz",
        participants=in_cohort(f"{COHORT}/participants.tsv"),
    output:
        audit=f"{STUDY}/audit.tsv",
    log:
        "results/logs/audit_clustering/{study}.log",
    wildcard_constraints:
        study=CLASSIFICATION_STUDY,
    threads: 8
    resources:
        mem_mb=megabytes(
            lambda w: 2**20 * sizes.clustering_memory_mb(survey_of(w).regions, 16, 8)
            + 4 * survey_of(w).subjects * survey_of(w).volumes * survey_of(w).regions
        ),
        runtime=minutes(lambda w: 2 * clustering_seconds(w, 8)),
    params:
        job=describe_job,
        code=code_fingerprint("audit_clustering"),
        settings=lambda w: as_json(definitions=AUDITED, harmonize=harmonization_of(w), seed=study_of(w).seed),
    shell:
        step_command("audit_clustering")


rule draw_audit:
    input:
        audit=f"{STUDY}/audit.tsv",
    output:
        figure=figure("audit"),
    log:
        "results/logs/draw_audit/{study}.log",
    wildcard_constraints:
        study=CLASSIFICATION_STUDY,
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: 1e6 * len(AUDITED)),
        runtime=minutes(lambda w: len(AUDITED)),
    params:
        job=describe_job,
        code=code_fingerprint("draw_audit"),
        settings=lambda w: as_json(simulated=survey_of(w).simulated),
    shell:
        step_command("draw_audit")


rule audit:
    input:
        auditable_studies,
