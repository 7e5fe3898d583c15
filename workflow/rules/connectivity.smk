# Static networks of a cohort; no study shapes them.


rule compute_networks:
    input:
        scans=f"{COHORT_WORK}/scans",
    output:
        networks=f"{COHORT_WORK}/networks/{{shard}}.npz",
    log:
        "results/logs/compute_networks/{cohort}-{shard}.log",
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: 40 * plan.config.subjects_per_job * survey_of(w).regions ** 2),
        runtime=minutes(lambda w: 1e-8 * plan.config.subjects_per_job * survey_of(w).regions ** 3),
    params:
        job=describe_job,
        code=code_fingerprint("compute_networks"),
        settings=lambda w: as_json(subjects_per_job=plan.config.subjects_per_job),
    shell:
        step_command("compute_networks")


def network_shards(wildcards):
    cohort = cohort_of(wildcards)
    return expand(rules.compute_networks.output.networks, cohort=cohort, shard=plan.shards(cohort))


rule gather_edges:
    input:
        networks=network_shards,
    output:
        edges=f"{COHORT_WORK}/pearson.npy",
    log:
        "results/logs/gather_edges/{cohort}.log",
    threads: 1
    resources:
        mem_mb=megabytes(lambda w: 8 * survey_of(w).subjects * survey_of(w).regions ** 2),
        runtime=minutes(lambda w: 1e-7 * survey_of(w).subjects * survey_of(w).regions ** 2),
    params:
        job=describe_job,
        code=code_fingerprint("gather_edges"),
        settings=lambda w: as_json(),
    shell:
        step_command("gather_edges")
